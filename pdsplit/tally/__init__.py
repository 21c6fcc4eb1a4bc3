"""Run the passes that turn columns into count tables."""
