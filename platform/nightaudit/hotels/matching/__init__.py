"""Decides which listings are the same hotel. It works on arrays and knows nothing of the lake."""
