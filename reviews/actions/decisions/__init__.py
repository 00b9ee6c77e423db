"""What people and bots decide or hand in."""
