"""Beyond one feature at a time. Each analysis counts and tests, and draws nothing."""
