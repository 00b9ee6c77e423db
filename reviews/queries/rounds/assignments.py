"""A remote reviewer's own assignments. One is theirs to see once its turn has come."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from reviews.access import Actor, visible_repositories
from reviews.errors import NotFound
from reviews.models import Assignment
from reviews.rules.vocabulary import AssignmentState


def own_assignments(actor: Actor) -> QuerySet[Assignment]:
    related = ("round__repository", "round__ticket", "round__generation__seat__ticket", "round__revision")
    return Assignment.objects.select_related(*related).filter(
        account=actor.name, started_at__isnull=False, reused=False, round__repository__in=visible_repositories(actor)
    )


def find_assignment(actor: Actor, id: int) -> Assignment:
    if assignment := own_assignments(actor).filter(pk=id).first():
        return assignment
    raise NotFound("unknown_assignment", f"You have no assignment {id}.")


def in_state(state: AssignmentState) -> Q:
    """One that is past its deadline is missing, whether or not the sweeper has got to it."""
    overdue = Q(state=AssignmentState.OPEN, deadline__lt=timezone.now())
    return Q(state=state) | overdue if state is AssignmentState.MISSING else Q(state=state) & ~overdue


def state_of(assignment: Assignment) -> AssignmentState:
    state = AssignmentState(assignment.state)
    overdue = state is AssignmentState.OPEN and assignment.deadline and assignment.deadline < timezone.now()
    return AssignmentState.MISSING if overdue else state
