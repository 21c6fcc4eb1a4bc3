"""Scores, chance and verdicts, as functions of count tables."""
