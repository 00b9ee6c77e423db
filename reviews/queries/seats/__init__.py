"""Reading a seat's rounds as a history."""
