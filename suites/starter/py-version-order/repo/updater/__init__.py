"""Chooses the version to update to."""
