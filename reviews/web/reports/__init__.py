"""Reports, exports and verification."""
