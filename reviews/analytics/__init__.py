"""Reports across pull requests. `catalogue` lists them."""
