"""Reading one round, and the code that it is about."""
