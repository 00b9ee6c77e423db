"""The cast of a test. What the journal has to know of is made through the action that journals it."""

import factory
from django.contrib.auth.models import User
from factory.django import DjangoModelFactory, Password

from reviews.access import Access, Actor
from reviews.actions.admin.repositories import add_repository, set_role
from reviews.actions.tickets import save_ticket
from reviews.models import Account, Repository, Ticket
from reviews.rules.vocabulary import ActorKind

ADMIN = Actor("admin", kind=ActorKind.PERSON, is_admin=True)


class AccountFactory(DjangoModelFactory):
    class Meta:
        model = Account


class NewcomerFactory(DjangoModelFactory):
    """Somebody who has not chosen a password yet."""

    class Meta:
        model = User
        skip_postgeneration_save = True

    username = factory.Sequence("person{}".format)
    password = Password(None)


class AdminFactory(NewcomerFactory):
    username = "admin"
    is_superuser = is_staff = True


class MemberFactory(NewcomerFactory):
    """`MemberFactory(role="lead", role__repository=shop)`. With `account__is_bot=True` it is a bot."""

    password = Password("a long test password")
    account = factory.RelatedFactory(AccountFactory, factory_related_name="user")

    @factory.post_generation
    def role(user, create, role, repository=None):
        if role:
            set_role(ADMIN, repository, user, Access(role))


class RepositoryFactory(DjangoModelFactory):
    class Meta:
        model = Repository

    name = factory.Sequence("repository{}".format)

    @classmethod
    def _create(cls, model_class, **columns):
        return add_repository(ADMIN, **columns)


class TicketFactory(DjangoModelFactory):
    """Also takes the ticket's text: `title`, `body`, `reference` and `criteria`."""

    class Meta:
        model = Ticket

    repository = factory.SubFactory(RepositoryFactory)
    number = factory.Sequence(lambda index: 100 + index)

    @classmethod
    def _create(cls, model_class, **columns):
        return save_ticket(ADMIN, **columns)
