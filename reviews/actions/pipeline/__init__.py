"""Carrying a round from its roster to its sealed verdict."""
