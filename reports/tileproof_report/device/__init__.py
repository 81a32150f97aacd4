"""The report on one device and driver."""
