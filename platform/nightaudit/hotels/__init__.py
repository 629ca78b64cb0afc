"""Consolidates providers' descriptions of hotels into one list with cross-references."""
