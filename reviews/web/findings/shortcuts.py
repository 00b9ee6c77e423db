"""The keys of the triage page. Its help is drawn from this table, and its script reads the keys from the help."""

from typing import NamedTuple


class Shortcut(NamedTuple):
    key: str  # as KeyboardEvent.key names it, after "Ctrl+" for Control or Command
    command: str  # one of `commands` in triage.js, or a disposition
    help: str


SHORTCUTS = (
    Shortcut("j", "next", "Next finding"),
    Shortcut("k", "previous", "Previous finding"),
    Shortcut("f", "feature", "Must fix: it blocks the change"),
    Shortcut("t", "ticket", "Follow-up ticket: file it for later"),
    Shortcut("i", "inline_fix", "Small fix: it does not block"),
    Shortcut("e", "defer", "Defer"),
    Shortcut("d", "drop", "Drop"),
    Shortcut("Shift", "", "With one of those five: decide, and give a reason"),
    Shortcut("r", "reason", "Give the current finding a reason; Enter moves on"),
    Shortcut("p", "proposal", "Back to the proposal"),
    Shortcut("u", "undo", "Undo the last decision, split or merge"),
    Shortcut("x", "select", "Select; a decision then applies to all that are selected"),
    Shortcut("a", "selectAll", "Select all on the page, or none"),
    Shortcut("m", "merge", "Merge the selected findings"),
    Shortcut("s", "split", "Split: choose the observations to move"),
    Shortcut("o", "open", "Open the finding’s own page"),
    Shortcut("/", "search", "Search the batch"),
    Shortcut("Ctrl+Enter", "submit", "Submit the batch"),
    Shortcut("?", "help", "This help"),
)
