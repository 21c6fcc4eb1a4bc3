"""Choose bins from a column's summary, and assign numbers to them."""
