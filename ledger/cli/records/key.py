"""Print the public key that checks what the ledger signs, or start a new one."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.terminal.screen import note, write_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also the earlier keys, which check what they signed")
    parser.add_argument("--rotate", action="store_true", help="sign with a new key from now on, and delete the old")


def run(options: Namespace) -> None:
    backend.connect("create")
    if options.rotate:
        backend.records.rotate_key()
        note("The ledger signs with a new key. Give it to whoever verifies, and copy its file to your other hosts.")
    present = backend.records.present_public_key()
    earlier = [pem for pem in backend.records.public_keys() if pem != present] if options.all else []
    write_out([present, *earlier], sealed=True)
