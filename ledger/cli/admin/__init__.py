"""Commands that set a ledger up and keep it running."""
