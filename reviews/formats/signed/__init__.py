"""What the ledger signs, and checking it with no database."""
