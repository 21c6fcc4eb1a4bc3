"""Choose bins from summaries of a column, and assign values to them."""
