"""A new round for an admitted change: its packet, its roster and its first assignments."""

from reviews.actions.journal import Journal
from reviews.actions.opening import admission
from reviews.actions.opening.asked import Asked
from reviews.actions.opening.listed_resolutions import take_listed_resolutions
from reviews.actions.pipeline import packets
from reviews.actions.pipeline.advance import set_off
from reviews.actions.pipeline.assignments import assign
from reviews.actions.pipeline.replies import prepare_reply, store_reply
from reviews.actions.pipeline.revisions import keep_files, store_revision
from reviews.models import Revision, Round
from reviews.models.rounds import between_line_breaks
from reviews.queries.seats.dossier import dossier_in_brief
from reviews.queries.seats.history import Known, as_audited, counting, finished_rounds, known_findings, lineage
from reviews.queries.seats.places import present_places, renames_since
from reviews.queries.seats.reading import Continuation, continuation
from reviews.queries.seats.work import Work, work_of
from reviews.reviewers.job import Reply
from reviews.rules.deciding.intake import ledger_request
from reviews.rules.deciding.next_step import Task
from reviews.rules.deciding.roster import choose_roster
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.opening import Opening, Prior
from reviews.rules.record.packet import Packet, TicketBrief, WorkItemBrief
from reviews.rules.text import clean, digest, listed, shorten
from reviews.rules.vocabulary import ID_LETTERS, SCANNER, AssignmentState, Role, Stage, Status, Surface
from reviews.secrets.values import without_secrets


def store_round(journal: Journal, asked: Asked) -> Round:
    """The caller holds the ticket's lock, and has seen that the artifact has no live round."""
    artifact, change, policy, seat = asked.artifact, asked.change, asked.policy, asked.artifact.seat
    diffs, files = asked.examined.diffs, asked.examined.files
    history = finished_rounds(seat).filter(artifact__in=lineage(artifact))
    known = known_findings(history, seat=seat.pk)
    if take_listed_resolutions(journal, asked, known):
        known = known_findings(history, seat=seat.pk)
    counted, work = counting(seat.rounds.all()), work_of(seat.ticket)
    earlier = [round for round in counted if round.artifact_id == artifact.pk]
    if earlier:
        admission.check_cap(artifact, policy, known)
    for one in [] if earlier else asked.earlier:
        admission.check_cap(one.artifact, policy, one.owed)
    admission.check_work_items(artifact, policy, known, work)
    ci_confirmation = admission.confirmed_ci(journal.actor, policy, change, asked.request)

    revision = store_revision(journal, artifact, change, diffs, files)
    prior = _priors(journal, asked, revision, as_audited(policy, known))
    goes_on = continuation(artifact, earlier, policy, change, diffs, asked.config, prior)
    opening = _opening(journal, asked, goes_on, prior, ci_confirmation)
    admission.check_roster(journal.repository, policy, opening.roster, change)
    packet = _packet(asked, opening, len(counted) + 1, goes_on, work)
    round = _store(journal, asked, revision, opening, packet, _id_prefix(packet, counted))
    _assign(journal, asked, round, packet)
    return set_off(journal, round)


def _priors(journal: Journal, asked: Asked, revision: Revision, known: list[Known]) -> list[Prior]:
    if not known:
        return []
    git, paths = asked.change.git, {one.last.path for one in known if one.last.path}
    renames = renames_since(known, revision.head, git).values()
    keep_files(
        journal, revision, git, [*paths, *(new for names in renames for old, new in names.items() if old in paths)]
    )
    same_edits = Revision.objects.filter(artifact__seat=asked.artifact.seat_id, fingerprint=revision.fingerprint)
    places = present_places(known, revision, asked.examined.files, git)
    return packets.priors(known, places, set(same_edits.values_list("pk", flat=True)))


def _opening(
    journal: Journal, asked: Asked, goes_on: Continuation, prior: list[Prior], ci_confirmation: str
) -> Opening:
    change = asked.change
    facts = {"size_waiver": asked.size_waiver, "last_round": goes_on.last_round, "prior": prior}
    profile = asked.profile.model_copy(update=facts)
    tickets = [str(text.ticket.number) for text in asked.texts]
    opening = Opening(
        title=shorten(asked.texts[0].title or change.title or change.name, 300),
        url=change.url,
        authors=change.authors or [journal.actor.name],
        trusted=not change.from_fork or journal.repository.commands_on_forks,
        ci=change.ci,
        ci_confirmation=ci_confirmation,
        named_policy=asked.request.named_policy,
        named_model=asked.request.model or "",
        named_agent=asked.request.agent,
        named_base=change.named_base,
        behind=change.behind,
        criteria=asked.criteria,
        criteria_asked=asked.criteria_asked,
        unread_tickets=change.unread_tickets,
        warnings=change.warnings,
        scanned=True,
        owed_elsewhere=asked.owed_elsewhere,
        rounds_before=max((one.rounds_spent(asked.policy.max_rounds) for one in asked.earlier), default=0),
        comments=change.comments,
        notes=[f"The change is for several tickets: {listed(tickets)}."] if len(tickets) > 1 else [],
        profile=profile,
        roster=choose_roster(asked.policy, profile),
        reading=goes_on.reading,
    )
    return without_secrets(opening)


def _packet(asked: Asked, opening: Opening, number: int, goes_on: Continuation, work: list[Work]) -> Packet:
    change, text, silent = asked.change, asked.texts[0], asked.policy.references_only
    seat, prior = asked.artifact.seat, opening.profile.prior
    repository = seat.ticket.repository
    show_seat = f"review-ledger seat show {seat.key} --repo {repository.name}"
    return Packet(
        repository=repository.name,
        seat=asked.generation.key,
        surface=Surface(seat.surface),
        round=number,
        artifact=asked.artifact.name,
        base=change.base,
        head=change.head,
        diff=change.diff,
        bound=goes_on.bound,
        files=asked.examined.files,
        commits=[commit.model_copy(update={"message": ""}) if silent else commit for commit in change.commits],
        ticket=TicketBrief(number=seat.ticket.number, title=text.title, body=text.body, reference=text.reference),
        criteria=asked.criteria,
        spec=packets.more_than_criteria(asked.spec, asked.criteria),
        work_items=[
            WorkItemBrief(number=one.item.number, title=one.item.title, finding=one.item.finding.key, state=one.state)
            for one in work
            if one.state != "void"
        ],
        author_claim="" if silent else change.description,
        handback="" if silent else clean(asked.request.handback),
        rule_files=packets.rule_files(repository, change, asked.config),
        known_failures=asked.config.repository(repository.name).known_failures,
        ci=change.ci,
        document_type=opening.profile.document_type,
        machine_text_signs=asked.manuscript.signs,
        dossier=dossier_in_brief(seat) if silent and number > 1 else None,
        prior_findings=[packets.as_brief(one) for one in prior if one.status is not Status.SETTLED],
        settled_findings=[packets.as_brief(one) for one in prior if one.status is Status.SETTLED],
        notes=packets.notes_on(seat),
        references={"dossier and resolutions": f"the packet's dossier and prior_findings, or `{show_seat}`"},
        request=ledger_request(asked.policy),
    )


def _id_prefix(packet: Packet, counted: list[Round]) -> str:
    """A plan's findings are numbered by its revision, and all others by the round."""
    serial = packet.round
    if packet.surface is Surface.PLAN:
        heads = [*(round.revision.head for round in counted), packet.head]
        serial = sum(head != before for before, head in zip(["", *heads], heads, strict=False))
    return f"{ID_LETTERS[packet.surface]}{serial}"


def _store(journal: Journal, asked: Asked, revision: Revision, opening: Opening, packet: Packet, prefix: str) -> Round:
    seat = asked.artifact.seat
    texts = [asked.policy.model_dump_json(), opening.model_dump_json(), packets.packet_text(packet)]
    policy_blob, opening_blob, packet_blob, _ = journal.store_all(seat.ticket_id, [*texts, packet.diff])
    round = Round(
        repository=journal.repository,
        ticket=seat.ticket,
        seat=seat,
        generation=asked.generation,
        artifact=asked.artifact,
        revision=revision,
        number=packet.round,
        id_prefix=prefix,
        inputs=asked.inputs,
        tip=asked.change.tip,
        title=opening.title,
        author=opening.authors[0][:255],
        author_names=between_line_breaks(*opening.authors),
        opened_by=journal.actor.name,
        policy_name=asked.policy.name,
        policy_blob_id=policy_blob,
        opening_blob_id=opening_blob,
        packet_blob_id=packet_blob,
    )
    return journal.add(round)


def _assign(journal: Journal, asked: Asked, round: Round, packet: Packet) -> None:
    policy, roster = asked.policy, round.opening.roster
    checks = [] if roster.unreviewable or not asked.change.git else policy.with_role(Role.CHECK)
    # A clean scan is no reviewer's report, so it has an assignment only where it found something.
    scan = asked.examined.scan
    raw = scan.model_dump_json(include={"reviewer", "revision", "summary", "findings"}, exclude_unset=True, indent=1)
    tasks = [Task(Reviewer(name=SCANNER, role=Role.SCAN, file=SCANNER), Stage.SCAN)] if scan.findings else []
    tasks += [Task(check, Stage.CHECK) for check in checks]
    tasks += [Task(policy.reviewer(name), Stage.REVIEW) for name in roster.reviewers]
    replies = {digest(given.reply.raw): given.reply for given in asked.request.reports}
    replies[SCANNER] = Reply(AssignmentState.REPORTED, raw, scan)
    for task, assignment in zip(tasks, assign(journal, round, tasks), strict=True):
        if task.reviewer.file:
            reply = prepare_reply(round, task.reviewer, task.stage, packet, replies[task.reviewer.file])
            store_reply(journal, round, assignment, reply)
