"""Weigh the evidence in each table, and give a verdict with its reason."""
