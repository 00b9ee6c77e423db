#!/usr/bin/env python
"""The commands of `review-ledger`, and Django's own."""

from ledger.cli import main

if __name__ == "__main__":
    main(with_django_commands=True)
