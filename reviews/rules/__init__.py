"""The rules of a review, as pure functions: no Django, no I/O and no clock."""
