"""The local ledger as the command line sees it: it takes ids and names, and gives records and other plain values."""
