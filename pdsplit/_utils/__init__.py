"""Helpers for every layer: array types, names, messages, checks, progress and threads."""
