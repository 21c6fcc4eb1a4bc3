"""Turn a column's cells, however they were typed, into numbers or levels."""
