"""Where a seat's earlier findings are in a new revision."""

from collections import defaultdict

from reviews.models import Revision
from reviews.queries.rounds.blobs import stored_lines
from reviews.queries.seats.history import Known
from reviews.rules.changes.files import ChangedFile
from reviews.rules.matching.join import Claim
from reviews.rules.matching.tracking import Earlier, Place, follow
from reviews.sources.git import Git


def as_earlier(known: Known) -> Earlier:
    last = known.last
    claims = tuple(Claim(source.reviewer, source) for source in last.sources)
    return Earlier(last.id, claims, last.path, last.line, last.end_line, str(known.revision_id))


def renames_since(known: list[Known], head: str, git: Git | None) -> dict[str, dict[str, str]]:
    """By the id of each revision that git still has."""
    if git is None:
        return {}
    heads = Revision.objects.filter(pk__in={one.revision_id for one in known}).values_list("pk", "head")
    return {str(pk): git.renames(old, head) for pk, old in heads if old != head and git.find_commit(old)}


def present_places(
    known: list[Known], revision: Revision, files: list[ChangedFile], git: Git | None
) -> dict[str, Place]:
    if not known:
        return {}
    renames = renames_since(known, revision.head, git)
    wanted: dict[int, set[str]] = defaultdict(set)
    wanted[revision.pk] = {file.path for file in files if file.status in ("added", "renamed")}
    for one in known:
        if path := one.last.path:
            wanted[one.revision_id].add(path)
            wanted[revision.pk] |= {path, renames.get(str(one.revision_id), {}).get(path, path)}
    # A block may have moved into any changed file.
    wanted[revision.pk] |= {file.path for file in files if file.added}
    lines = stored_lines(wanted)
    then = {str(pk): sources for pk, sources in lines.items()}
    return follow([as_earlier(one) for one in known], then, lines[revision.pk], renames)
