"""Many devices on one page, and in one file for an engine."""
