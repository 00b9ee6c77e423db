"""What the ledger signs. The caller brings the key, since its first use is a write."""
