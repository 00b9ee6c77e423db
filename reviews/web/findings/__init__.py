"""Findings, the code beside them, and their triage."""
