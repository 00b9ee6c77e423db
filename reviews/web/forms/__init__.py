"""What keeps every form from losing text, overwriting a colleague, or acting twice."""
