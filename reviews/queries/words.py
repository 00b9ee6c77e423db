"""The words of a search, as conditions."""

import re

from django.db.models import Exists, OuterRef, Q

from reviews.models import Generation, Repository
from reviews.rules.vocabulary import Surface

_MOST_WORDS = 10
_SEAT = re.compile(rf"({'|'.join(Surface)})/(\d{{1,9}})(?:#(\d{{1,9}}))?", re.ASCII)


def search_words(text: str) -> list[str]:
    """Rows set their parts apart with dots, which come along when a row is copied."""
    return [word for word in text.split() if word != "·"][:_MOST_WORDS]


def containing(word: str, *columns: str, whole: bool = False) -> Q:
    """In any letter case. SQLite, and PostgreSQL in the C locale, only know the cases of ASCII letters."""
    if word.isascii():
        lookup, value = "iexact" if whole else "icontains", word
    else:
        pattern = any_case(word)
        lookup, value = "regex", f"^{pattern}$" if whole else pattern
    return Q(*((f"{column}__{lookup}", value) for column in columns), _connector=Q.OR)


def any_case(word: str) -> str:
    """A regular expression that both databases read alike."""
    cases = (sorted({letter, letter.lower(), letter.upper()}) for letter in word)
    return "".join(f"(?:{'|'.join(map(re.escape, forms))})" for forms in cases)


def naming_round(word: str) -> Q:
    """Of rounds: the word is the name of their repository, or of their seat."""
    found = Q(repository__in=Repository.objects.filter(containing(word, "name", whole=True)))
    if seat := _SEAT.fullmatch(word.lower()):
        same = Generation.objects.filter(pk=OuterRef("generation"), seat__surface=seat[1], seat__ticket__number=seat[2])
        found |= Q(Exists(same.filter(number=seat[3]) if seat[3] else same))
    return found
