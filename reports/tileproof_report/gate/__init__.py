"""A candidate driver against a baseline."""
