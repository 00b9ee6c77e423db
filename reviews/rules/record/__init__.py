"""The values that a round stores and exports."""
