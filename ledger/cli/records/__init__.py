"""Commands that read, check and export the record."""
