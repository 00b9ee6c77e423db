"""The REST API: a file for each resource. `endpoint` is what they are built from."""
