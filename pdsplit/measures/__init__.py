"""Scores and chance, as functions of count tables."""
