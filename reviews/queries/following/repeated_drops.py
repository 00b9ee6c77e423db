"""The analysers' rules that people keep dropping."""

from collections import defaultdict

from reviews.models import Appearance, Disposition, Round, Source
from reviews.models.decisions import STANDS
from reviews.rules.following.ignoring import ENOUGH_DROPS, IGNORED, Offer, offer
from reviews.rules.record import stored
from reviews.rules.vocabulary import SCANNER, RoundState, Route

_NEWEST = 500  # drops that are looked through


def ignore_offers(round: Round) -> list[Offer]:
    """For the rules in this round's batch, unless they are ignored there already."""
    of_rules = Source.objects.filter(assignment__report__analyser=True).exclude(assignment__reviewer=SCANNER)
    of_rules = of_rules.exclude(appearance__proposal__reason__startswith=IGNORED)
    made = Disposition.objects.filter(STANDS, route=Route.DROP, appearance__round__repository=round.repository_id)
    made = made.exclude(appearance__round__state=RoundState.VOID).exclude(appearance__path="")
    made = made.exclude(appearance__proposal__kept=True, appearance__proposal__route=Route.DROP)
    dropped = of_rules.filter(appearance__in=list(made.order_by("-id").values_list("appearance", flat=True)[:_NEWEST]))
    columns = ("observation__body", "appearance__finding", "appearance__path", "appearance__disposition__reason")
    drops: dict[str, dict[int, tuple[str, str]]] = defaultdict(dict)
    for body, finding, path, reason in dropped.order_by("-appearance").values_list(*columns):
        drops[stored.observation(body)["rule"]].setdefault(finding, (path, reason))
    batch = of_rules.filter(appearance__in=Appearance.objects.current().filter(round=round))
    often = {rule for rule, own in drops.items() if rule and len(own) >= ENOUGH_DROPS}
    bodies = batch.values_list("observation__body", flat=True) if often else ()
    here = often & {stored.observation(body)["rule"] for body in bodies}
    return [offer(rule, list(drops[rule].values())) for rule in sorted(here)]
