"""Which of a policy's reviewers a change gets, and why."""

from dataclasses import dataclass, field

from reviews.rules.changes.files import ChangedFile, paths_of
from reviews.rules.globs import matches
from reviews.rules.policy.policy import Policy, Tiers
from reviews.rules.record.opening import LastRound, Profile, Roster, Skip
from reviews.rules.text import counted, listed
from reviews.rules.vocabulary import Risk, Role, Status, Tier


def size_of(files: list[ChangedFile]) -> tuple[int, int]:
    """Lines added plus deleted, and files whose content changed."""
    return sum(file.added + file.deleted for file in files), sum(file.content_changed for file in files)


def choose_roster(policy: Policy, profile: Profile) -> Roster:
    choice = _Choice()
    if policy.tiers.enabled:
        _choose_by_tier(policy.tiers, profile, choice)
        files, limit = size_of(profile.files)[1], policy.tiers.unreviewable_files
        if files >= limit and not profile.size_waiver:
            why = [*choice.why, f"{files} files are too many to review: the limit is {limit - 1}."]
            return Roster(tier=choice.tier, risk=choice.risk, unreviewable=True, why=why)

    panel = policy.with_role(Role.REVIEWER)
    regression = policy.later_rounds.regression_lens
    on_call = [r for r in panel if r.lens == regression and regression not in policy.lenses]
    skipped = [Skip(name=r.name, reason=choice.left_out[r.lens]) for r in panel if r.lens in choice.left_out]
    aside = {*choice.left_out, *choice.reserve, choice.simplify}
    first = [r for r in panel if r not in on_call and not (r.lens and r.lens in aside)]
    if (choice.tier is Tier.TINY or choice.prose) and any(r.required and not r.trial for r in first):
        reason = f"It is optional, and the change is {'prose' if choice.prose else 'tiny'}."
        skipped += [Skip(name=r.name, reason=reason) for r in first if not r.required]
        first = [r for r in first if r.required]

    resting = []
    if last := profile.last_round:
        if policy.later_rounds.reviewers == "objectors" and on_call and not _forced(policy.tiers, profile):
            if rewrite := _rewrite(profile, last):
                choice.why.append(f"Every perspective runs again: {rewrite}.")
            else:
                lenses = [*policy.tiers.perspectives, *policy.tiers.prose_lenses, *policy.lenses]
                resting = [r for r in first if r.lens in lenses and r.name in last.cleared]
        skipped += [
            Skip(name=r.name, reason="It has no objection standing; the regression check covers it.") for r in resting
        ]
        first = [r for r in first if r not in resting]
    names = {r.name for r in first if not r.trial}
    owed = [p for p in profile.prior if p.status in (Status.OPEN, Status.CLAIMED) and not names & set(p.raised_by)]
    if resting or owed:
        first += on_call

    filled = {r.lens for r in panel}
    skipped += [
        Skip(name=lens, reason="No listed reviewer has this lens.") for lens in choice.wanted if lens not in filled
    ]
    return Roster(
        tier=choice.tier,
        risk=choice.risk,
        prose=choice.prose,
        reviewers=[r.name for r in first],
        reserve=[r.name for r in panel if r.lens in choice.reserve],
        simplifiers=[r.name for r in panel if r.lens and r.lens == choice.simplify],
        skipped=skipped,
        why=choice.why,
    )


@dataclass
class _Choice:
    tier: Tier | None = None
    risk: Risk | None = None
    prose: bool = False
    wanted: list[str] = field(default_factory=list)
    reserve: list[str] = field(default_factory=list)
    simplify: str = ""
    left_out: dict[str, str] = field(default_factory=dict)
    why: list[str] = field(default_factory=list)

    def leave_out(self, lenses: list[str], reason: str) -> None:
        self.left_out |= dict.fromkeys(lenses, reason)


def _forced(tiers: Tiers, profile: Profile) -> bool:
    return tiers.enabled and tiers.full_label in profile.labels


def _choose_by_tier(tiers: Tiers, profile: Profile, choice: _Choice) -> None:
    choice.risk, why = risk_of(tiers, profile.files)
    choice.why += filter(None, [why])
    choice.tier = _tier(tiers, profile, choice.risk, choice.why)
    manuscripts = [file.path for file in profile.files if matches(file.path, tiers.manuscript_paths)]
    choice.prose = bool(manuscripts or profile.document_type)
    has_code = any(file.is_code and file.path not in manuscripts for file in profile.files)

    if tiers.adherence_label in profile.labels:
        choice.leave_out([tiers.adherence_lens], f"The change has the label {tiers.adherence_label}.")
    if choice.tier is Tier.TINY:
        choice.leave_out([tiers.general_lens, tiers.simplify_lens], "The change is tiny.")
    elif choice.prose:
        choice.leave_out([tiers.simplify_lens], "The change is prose.")
    else:
        choice.simplify = tiers.simplify_lens
    if choice.prose:
        choice.why.append("A manuscript changed, so it gets the prose panel.")
    else:
        choice.leave_out(tiers.prose_lenses, "No manuscript changed.")
    # Code beside a manuscript still needs its own readers.
    if choice.prose and not has_code:
        choice.leave_out(tiers.perspectives, "The prose panel takes its place.")
    else:
        _choose_perspectives(tiers, profile, choice)
    choice.wanted = [lens for lens in tiers.lenses if lens not in choice.left_out and lens not in choice.reserve]


def _choose_perspectives(tiers: Tiers, profile: Profile, choice: _Choice) -> None:
    if choice.tier is Tier.FULL:
        return
    if choice.risk is not Risk.HIGH and tiers.narrow.holds(*size_of(profile.files)):
        choice.reserve = tiers.perspectives[1:]
        choice.why.append(f"{tiers.perspectives[0]} goes alone; the others join if it raises a concern or is unsure.")
        return
    kept = tiers.perspectives[:2] + (tiers.pipeline_perspectives if choice.risk is Risk.HIGH else [])
    choice.leave_out([lens for lens in tiers.perspectives if lens not in kept], "It runs only at the full tier.")


def risk_of(tiers: Tiers, files: list[ChangedFile]) -> tuple[Risk, str]:
    """With the reason, unless it is normal."""
    paths = paths_of(files)
    if pipeline := [path for path in paths if matches(path, tiers.pipeline_paths)]:
        return Risk.HIGH, f"Risk is high: the change touches the pipeline ({listed(pipeline, 3)})."
    if all(matches(path, tiers.low_risk_paths) for path in paths):
        return Risk.LOW, "Risk is low: every path is a low-risk one."
    return Risk.NORMAL, ""


def _tier(tiers: Tiers, profile: Profile, risk: Risk, why: list[str]) -> Tier:
    if _forced(tiers, profile):
        why.append(f"{tiers.full_label} forces the full tier.")
        return Tier.FULL
    if profile.last_round:
        why.append("Every later round is full.")
        return Tier.FULL
    lines, files = size_of(profile.files)
    steps = list(Tier)
    by_size = 0 if tiers.tiny.holds(lines, files) else 1 if tiers.small.holds(lines, files) else 2
    step = min(2, max(0, by_size + {Risk.LOW: -1, Risk.NORMAL: 0, Risk.HIGH: 1}[risk]))
    moved = f", and {risk} risk makes it {steps[step]}" if step != by_size else ""
    why.append(f"{counted(lines, 'line')} in {counted(files, 'file')} is {steps[by_size]}{moved}.")
    return steps[step]


def _rewrite(profile: Profile, last: LastRound) -> str:
    covered = set(last.paths)
    if new := [file.path for file in profile.files if file.path not in covered and file.old_path not in covered]:
        return f"the last round did not cover {listed(new, 3)}"
    if 2 * last.lines_since > max(last.lines, size_of(profile.files)[0]):
        return "over half the lines changed"
    return ""
