"""What a change is made of: its diff, files, paths and criteria."""
