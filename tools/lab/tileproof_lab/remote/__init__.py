"""Running the suite on devices that adb or ssh can reach."""
