"""`transform` as a SELECT."""
