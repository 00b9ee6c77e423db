"""Noise, planted faults and speed of the builtin reviewers and the scan."""
