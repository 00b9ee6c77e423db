"""`/ledger` comments, with which people decide without leaving the pull request."""
