"""Loads the SQL models, and builds them on an engine."""
