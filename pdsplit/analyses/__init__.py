"""Beyond one feature at a time: redundancy, interactions, stability and importance."""
