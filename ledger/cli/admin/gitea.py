"""Connect a repository to Gitea, follow its pull requests, merge, file tickets and see what was delivered."""

from functools import partial

from ledger.cli.admin.forge import add_forge_arguments, run_forge

add_arguments = partial(add_forge_arguments, forge="Gitea")
run = partial(run_forge, forge="Gitea")
