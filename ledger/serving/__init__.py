"""The processes behind `serve` and `worker`."""
