"""What every route shares. `endpoint` is what they are built from."""
