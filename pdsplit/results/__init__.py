"""What a report found, as frozen data, and its saved form."""
