"""The fault run: `python -m tests.faults --help`."""
