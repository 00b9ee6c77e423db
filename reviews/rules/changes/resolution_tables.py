"""A table in which an author says, for each finding's id, what was done about it."""

import re

from reviews.rules.markdown import read_markdown
from reviews.rules.vocabulary import ResolutionKind

_ID = re.compile(r"(?<![\w-])[isv]\d{1,6}[-‑–]F\d{1,6}\b", re.IGNORECASE)
_SAYS_WHAT_WAS_DONE = re.compile(r"resol|status|response|action|outcome|disposition|done|change|how|fix", re.IGNORECASE)
_NOT_YET = re.compile(
    r"\W*(?:$|(?:still |left )?open\W*$|to ?do\b|tbd|pending|deferred"
    r"|un(?:resolved|addressed)|not (?:yet|done|addressed|fixed|resolved))",
    re.IGNORECASE,
)
_KINDS = {
    ResolutionKind.WITHDRAWN: re.compile(
        r"\W*(?:withdra|won.?t|will not|reject|declin|disagree|dispute|no change)", re.I
    ),
    ResolutionKind.SUPERSEDED: re.compile(r"\W*(?:supersed|obsolete|no longer appl)", re.I),
}


def listed_resolutions(text: str) -> dict[str, tuple[ResolutionKind, str]]:
    """The kind and the reason, by the id in lower case. A row that says nothing was done yet gives none."""
    found = {}
    for header, *rows in read_markdown(text).tables:
        for row in rows:
            at = next((at for at, cell in enumerate(row) if _ID.search(cell)), None)
            others = [n for n in range(len(row)) if n != at]
            said = [row[n] for n in [n for n in others if _SAYS_WHAT_WAS_DONE.search(header[n])] or others[-1:]]
            said = [cell for cell in said if cell.strip()]
            if at is None or not said or _NOT_YET.match(said[0]):
                continue
            kind = next((kind for kind, words in _KINDS.items() if words.match(said[0])), ResolutionKind.ADDRESSED)
            for key in _ID.findall(row[at]):
                found[re.sub("[‑–]", "-", key.lower())] = kind, ": ".join(said)
    return found
