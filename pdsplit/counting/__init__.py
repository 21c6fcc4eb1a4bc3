"""Schedule the passes over a source, and sum each column into a table of counts."""
