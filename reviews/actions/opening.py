"""Opening a round: admit, packet, roster."""

from dataclasses import replace

from reviews.access import Access, Actor, require
from reviews.actions import admission, packets
from reviews.actions.advance import begin
from reviews.actions.artifacts import move_head
from reviews.actions.assignments import assign
from reviews.actions.cancel import cancel
from reviews.actions.journal import Journal, journalled, required_reason
from reviews.actions.placement import place, tickets_claimed
from reviews.actions.replies import prepare_reply, store_reply
from reviews.actions.request import Request, staffed_policy
from reviews.actions.retry import start_retry, worth_retrying
from reviews.actions.revisions import keep_files, store_revision
from reviews.actions.tickets import revise_ticket
from reviews.config import Config, load_config
from reviews.errors import Conflict, Refusal
from reviews.models import Artifact, Grant, Repository, Revision, Round, TicketText
from reviews.queries.history import counting, finished_rounds, known_findings, lineage, newest_round_id
from reviews.queries.lookup import active_generation, find_ticket, ticket_text
from reviews.queries.places import present_places, renames_since
from reviews.queries.reading import continuation
from reviews.queries.work import work_of
from reviews.rules.diff import FileDiff
from reviews.rules.files import describe
from reviews.rules.intake import ledger_request, names_revision
from reviews.rules.next_step import Task
from reviews.rules.opening import Opening
from reviews.rules.packet import Packet, TicketBrief, WorkItemBrief
from reviews.rules.policy import Policy
from reviews.rules.roster import choose_roster
from reviews.rules.text import canonical, digest, listed, shorten
from reviews.rules.vocabulary import ID_LETTERS, Outcome, Role, RoundState, Stage, Status, Surface
from reviews.sources.change import Change
from reviews.sources.checkout import git_change


def open_round(actor: Actor, repository: Repository, change: Change, request: Request) -> Round:
    """A new round, a retry, or the round that the same inputs opened before. A refusal writes nothing."""
    require(actor, repository, Access.REVIEWER)
    config = load_config()
    policy = staffed_policy(repository, request, config)
    diffs = admission.changed_files(change, config.limits)
    claimed = tickets_claimed(repository, change, request.ticket)
    for given in request.reports:
        if given.reply.report and (named := given.reply.report.revision) and not names_revision(named, change.head):
            raise Refusal(
                "wrong_revision", f"The report '{given.name}' is for revision {named}, not for {change.head[:12]}."
            )
    with journalled(repository, actor, "open_round") as journal:
        artifact = place(journal, change, request, claimed)
        if whole := _with_earlier_commits(artifact, change, config):
            change, diffs = whole, admission.changed_files(whole, config.limits)
        return _Admission(journal, artifact, change, request, policy, config, diffs, claimed).round()


def _with_earlier_commits(artifact: Artifact, change: Change, config: Config) -> Change | None:
    """A fix on the default branch continues its ticket's change: alone, it would hide what it was to mend."""
    earlier = counting(artifact.rounds.all()) if change.base_is_guess else []
    if not (earlier and change.git):
        return None
    last = earlier[-1].revision
    continues = earlier[-1].outcome != Outcome.APPROVED or last.head == change.head
    if not continues or last.base == change.base or not change.git.is_ancestor(last.head, change.head):
        return None
    try:
        whole = git_change(
            change.git, config.limits, target=last.base, head=change.head, kind=change.kind, name=change.name
        )
    except Refusal:
        return None
    return replace(change, base=whole.base, diff=whole.diff, commits=whole.commits, authors=whole.authors)


class _Admission:
    """Runs under the ticket's lock."""

    def __init__(
        self,
        journal: Journal,
        artifact: Artifact,
        change: Change,
        request: Request,
        policy: Policy,
        config: Config,
        diffs: list[FileDiff],
        claimed: list[int],
    ) -> None:
        self.journal, self.artifact, self.change, self.request = journal, artifact, change, request
        self.policy, self.config, self.diffs = policy, config, diffs
        self.repository, self.seat, self.ticket = journal.repository, artifact.seat, artifact.seat.ticket
        self.generation = active_generation(self.seat)
        self.files = [describe(file, config.files) for file in diffs]
        others = [find_ticket(self.repository, number) for number in claimed if number != self.ticket.number]
        self.texts: list[TicketText] = [
            revise_ticket(journal, self.ticket, criteria=request.criteria),
            *map(ticket_text, others),
        ]
        self.criteria = packets.criteria_of(self.texts, change)
        self.size_waiver = self._size_waiver()

    def round(self) -> Round:
        move_head(self.journal, self.artifact, self.change.head)
        inputs = self._inputs()
        live = next((round for round in self.artifact.rounds.order_by("-id")[:1] if round.is_live), None)
        if not self.request.again and (same := self._same_round(inputs)):
            return start_retry(self.journal, same) if not live and worth_retrying(same) else same
        if live and live.state == RoundState.RUNNING:
            raise Conflict(
                "round_running", f"Round {live.pk} is still running on {self.artifact.name}. Wait for it, or cancel it."
            )
        if live:
            cancel(self.journal, live, "A new round overtook its batch, which is carried into that round.")
        return self._new_round(inputs)

    def _size_waiver(self) -> str:
        actor = self.journal.actor
        if self.request.waive_size:
            require(actor, self.repository, Access.LEAD, person=True)
            reason = required_reason(self.request.waive_size, "Waiving the size limit")
            if not self.artifact.grants.filter(kind=Grant.Kind.SIZE, actor=actor.name, reason=reason).exists():
                after = newest_round_id(self.seat)
                self.journal.add(
                    Grant(
                        artifact=self.artifact, kind=Grant.Kind.SIZE, actor=actor.name, reason=reason, after_round=after
                    )
                )
        grant = self.artifact.grants.filter(kind=Grant.Kind.SIZE).order_by("id").last()
        return f"{grant.actor} waived the limit on files: {grant.reason}" if grant else ""

    def _inputs(self) -> str:
        change = self.change
        # The head is compared apart from these, since a fixer may move it.
        asked = [change.base, [criterion.text for criterion in self.criteria], self.size_waiver]
        if self.policy.tiers.enabled:
            asked.append(packets.profile_of(self.policy, change, self.files, self.texts).labels)
        if self.policy.gate.enabled:
            asked.append([comment.id for comment in change.comments if not (comment.resolved or comment.follow_up)])
        return digest(canonical([asked, self.generation.number, self.policy.model_dump(mode="json")]))

    def _same_round(self, inputs: str) -> Round | None:
        """Only among the rounds since the head last moved, which nothing has overtaken."""
        valid = self.artifact.rounds.exclude(state__in=[RoundState.VOID, RoundState.CANCELLED])
        objected = False
        for round in valid.select_related("revision").order_by("-id"):
            if round.revision.head != self.change.head:
                return None
            if round.inputs == inputs:
                # An old approval must not come back over what a later round found.
                return None if objected and (round.outcome == Outcome.APPROVED or round.overrides.exists()) else round
            objected = objected or round.outcome != Outcome.APPROVED
        return None

    def _new_round(self, inputs: str) -> Round:
        journal, artifact, change, policy = self.journal, self.artifact, self.change, self.policy
        known = known_findings(finished_rounds(self.seat).filter(artifact__in=lineage(artifact)))
        work = work_of(self.ticket)
        admission.check_cap(artifact, policy, known)
        admission.check_work_items(artifact, policy, known, work)
        ci_confirmation = admission.confirmed_ci(journal.actor, policy, change, self.request)

        revision = store_revision(journal, artifact, change, self.diffs, self.files)
        paths = {one.last.path for one in known if one.last.path}
        renamed = [
            new
            for names in renames_since(known, change.head, change.git).values()
            for old, new in names.items()
            if old in paths
        ]
        keep_files(journal, revision, change.git, [*paths, *renamed])
        same_edits = Revision.objects.filter(artifact__seat=self.seat, fingerprint=revision.fingerprint)
        places = present_places(known, revision, self.files, change.git)
        prior = packets.priors(known, places, set(same_edits.values_list("pk", flat=True)))
        goes_on = continuation(artifact, policy, change, self.diffs, self.config)
        facts = {"size_waiver": self.size_waiver, "last_round": goes_on.last_round, "prior": prior}
        profile = packets.profile_of(policy, change, self.files, self.texts).model_copy(update=facts)
        roster = choose_roster(policy, profile)
        admission.check_roster(self.repository, policy, roster, change)

        tickets = [str(text.ticket.number) for text in self.texts]
        opening = Opening(
            title=shorten(self.texts[0].title or change.title or change.name, 300),
            url=change.url,
            authors=change.authors or [journal.actor.name],
            trusted=not change.from_fork or self.repository.commands_on_forks,
            ci=change.ci,
            ci_confirmation=ci_confirmation,
            behind=change.behind,
            criteria=self.criteria,
            comments=change.comments,
            notes=[f"The change is for several tickets: {listed(tickets)}."] if len(tickets) > 1 else [],
            profile=profile,
            roster=roster,
            reading=goes_on.reading,
        )
        number = len(counting(self.seat.rounds.all())) + 1
        items = [
            WorkItemBrief(number=w.item.number, title=w.item.title, finding=w.item.finding.key, state=w.state)
            for w in work
            if w.state != "void"
        ]
        packet = self._packet(opening, number).model_copy(update={"bound": goes_on.bound, "work_items": items})
        round = self._store(revision, opening, packet, inputs)
        self._assign(round, packet)
        return begin(journal, round)

    def _packet(self, opening: Opening, number: int) -> Packet:
        change, text, silent = self.change, self.texts[0], self.policy.references_only
        prior = opening.profile.prior
        seat = f"{self.seat.key} --repo {self.repository.name}"
        return Packet(
            repository=self.repository.name,
            seat=self.generation.key,
            surface=Surface(self.seat.surface),
            round=number,
            artifact=self.artifact.name,
            base=change.base,
            head=change.head,
            diff=change.diff,
            files=self.files,
            commits=[commit.model_copy(update={"message": ""}) if silent else commit for commit in change.commits],
            ticket=TicketBrief(number=self.ticket.number, title=text.title, body=text.body, reference=text.reference),
            criteria=self.criteria,
            author_claim="" if silent else change.description,
            rule_files=packets.rule_files(self.repository, change, self.config),
            known_failures=self.config.repository(self.repository.name).known_failures,
            ci=change.ci,
            document_type=opening.profile.document_type,
            prior_findings=[packets.as_brief(one) for one in prior if one.status is not Status.SETTLED],
            settled_findings=[packets.as_brief(one) for one in prior if one.status is Status.SETTLED],
            references={"dossier and resolutions": f"the packet's prior_findings, or `review-ledger seat show {seat}`"},
            request=ledger_request(self.policy),
        )

    def _store(self, revision: Revision, opening: Opening, packet: Packet, inputs: str) -> Round:
        serial = packet.round
        if packet.surface is Surface.PLAN:
            heads = [round.revision.head for round in counting(self.seat.rounds.all())] + [revision.head]
            serial = sum(head != before for before, head in zip(["", *heads], heads, strict=False))
        policy_blob, opening_blob = self.journal.store_all(
            self.ticket.pk, [self.policy.model_dump_json(), opening.model_dump_json()]
        )
        round = Round(
            repository=self.repository,
            ticket=self.ticket,
            seat=self.seat,
            generation=self.generation,
            artifact=self.artifact,
            revision=revision,
            number=packet.round,
            id_prefix=f"{ID_LETTERS[packet.surface]}{serial}",
            inputs=inputs,
            tip=self.change.tip,
            title=opening.title,
            author=opening.authors[0][:255],
            opened_by=self.journal.actor.name,
            policy_name=self.policy.name,
            policy_blob_id=policy_blob,
            opening_blob_id=opening_blob,
            packet_blob_id=packets.store_packet(self.journal, self.ticket.pk, packet),
        )
        return self.journal.add(round)

    def _assign(self, round: Round, packet: Packet) -> None:
        roster = round.opening.roster
        checks = [] if roster.unreviewable or not self.change.git else self.policy.with_role(Role.CHECK)
        tasks = [Task(check, Stage.CHECK) for check in checks]
        tasks += [Task(self.policy.reviewer(name), Stage.REVIEW) for name in roster.reviewers]
        replies = {digest(given.reply.raw): given.reply for given in self.request.reports}
        for task, assignment in zip(tasks, assign(self.journal, round, tasks), strict=True):
            if task.reviewer.file:
                reply = prepare_reply(round, task.reviewer, task.stage, packet, replies[task.reviewer.file])
                store_reply(self.journal, round, assignment, reply)
