"""Checks that hold in several languages, and what every language's own checks are made of."""
