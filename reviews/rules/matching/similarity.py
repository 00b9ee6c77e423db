"""What an observation says, as a vector of terms that can be compared with another's."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from reviews.rules.matching.topics import TOPICS_OF_ONE_NAME, topics_of
from reviews.rules.record.report import Observation

Vector = dict[str, float]

MAX_CHARACTERS = 1_000
DETAIL_WEIGHT = 0.5
# Added to every vector's squared length, so that one word shared by two short titles is not taken for a match.
BREVITY = 2.0
_LONGEST_NAME = 6

_TOKEN = re.compile(r"\w+")
_MENTION = re.compile(r"\w+(?:\.\w+)*")
_NAME = re.compile(r"[`'\"]([\w.]+)(?:\(\))?[`'\"]|\b(\w+)\(|\b([^\W_]+_\w+|[A-Z]?[a-z]+[A-Z]\w*)")
_FENCED_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_FIGURE = re.compile(r"\b\d+\b")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_ENDING = re.compile(r"(?<=...)(?:ation|ating|ated|ate|ion|ing|ment|ed|ly|e)$")
_FILLER = """
    a about after all also an and any are as at be because been before being both but by can cannot could did do does
    doesn don e each eg etc for from g had has have here how i ie if in instead into is isn it its just may might more
    must no nor not of on once one only or other our over s should since so some still such t than that the their them
    then there these they this those to too under up via was we were what when where whether which while who why will
    with without would you your consider please possible possibly potential potentially likely missing lacks never
"""
_STOP_WORDS = frozenset(_FILLER.split())


class Wording(NamedTuple):
    vector: Vector
    topics: frozenset[str]
    names: tuple[str, ...]  # The terms for the code that its title names.


def wordings(observations: Sequence[Observation]) -> list[Wording]:
    """TF-IDF, with rarity judged among these observations. Evidence is left out: two issues quote the same line."""
    texts = [(each.title[:MAX_CHARACTERS], _prose(each.detail)) for each in observations]
    read = {text: _read(*text) for text in dict.fromkeys(texts)}
    frequency = Counter(term for wording in read.values() for term in wording.vector)
    # The 10 keeps a small batch from marking down the very words that its observations share.
    total = len(read) + 10
    # The root counts rarity once in a product of two weights. Squared, it favours words that nobody else used.
    rarity = {term: math.sqrt(math.log(1 + total / count, 1 + total)) for term, count in frequency.items()}
    for vector, _, _ in read.values():
        length = math.sqrt(BREVITY + sum((weight * rarity[term]) ** 2 for term, weight in vector.items()))
        for term in vector:
            vector[term] *= rarity[term] / length
    return [read[text] for text in texts]


def overlap(one: Vector, other: Vector) -> float:
    # fsum is exact, so the order of the set, which differs from run to run, cannot move a score.
    return math.fsum([one[term] * other[term] for term in one.keys() & other.keys()])


def add(total: Vector, vector: Vector) -> None:
    for term, weight in vector.items():
        total[term] = total.get(term, 0.0) + weight


def cosine(one: Vector, other: Vector) -> float:
    """1 for the same terms, however few."""
    shared = overlap(one, other)
    return shared and shared / math.sqrt(overlap(one, one) * overlap(other, other))


def shared_words(observation: Observation, other: Vector, limit: int = 4) -> list[str]:
    """The observation's own words that weigh most in the other vector."""
    words: dict[str, str] = {}
    for word in _MENTION.findall(f"{observation.title[:MAX_CHARACTERS]} {observation.detail[:MAX_CHARACTERS]}"):
        if shared := [term for token in word.split(".") for term in _terms(token) if term in other]:
            words.setdefault(max(reversed(shared), key=other.__getitem__), word)
    return [words[term] for term in sorted(words, key=lambda term: -other[term])[:limit]]


def share_one_word(observation: Observation, one: Vector, other: Vector) -> bool:
    """Whether all they have in common is one word or name, as any two complaints about the same thing do."""
    shared = one.keys() & other.keys()
    if len(shared) > _LONGEST_NAME or len(shared) == len(one) == len(other):
        return False
    if len(shared) > 1 and _UNSPACED_SCRIPT.search(observation.title):
        return False
    return len(shared) < 2 or len(shared_words(observation, other, 2)) < 2


def name_other_code(one: Wording, other: Wording) -> bool:
    """Whether each title names code that the other does not mention at all."""
    if not one.names or not other.names:
        return False
    return other.vector.keys().isdisjoint(one.names) and one.vector.keys().isdisjoint(other.names)


def about_other_code(title: str, one: Wording, other_title: str, other: Wording) -> bool:
    """The same complaint about two things. Other names alone do not show it: one may call the other."""
    return name_other_code(one, other) and bool(
        one.topics & other.topics & TOPICS_OF_ONE_NAME or one_word_apart(title, other_title)
    )


def one_word_apart(title: str, other: str) -> bool:
    """Like "unused import os" and "unused import sys". A figure is not a word."""
    words, others = without_figures(title).lower().split(), without_figures(other).lower().split()
    return len(words) == len(others) and sum(a != b for a, b in zip(words, others, strict=True)) == 1


def without_figures(title: str) -> str:
    return _FIGURE.sub("", title)


def _prose(detail: str) -> str:
    """A suggested fix repeats the code at its place, as any other comment on that place may."""
    return _FENCED_CODE.sub(" ", detail[: 10 * MAX_CHARACTERS])[:MAX_CHARACTERS]


def _read(title: str, detail: str) -> Wording:
    vector: Vector = {}
    for text, weight in ((detail, DETAIL_WEIGHT), (title, 1.0)):
        for token in _TOKEN.findall(text):
            terms = _terms(token)
            for term in terms:
                # A long identifier is one mention, and must not outweigh what is said about it.
                vector[term] = max(vector.get(term, 0.0), weight / len(terms) ** 0.25)
    topics = topics_of(title) or topics_of(detail)
    for topic in sorted(topics):
        vector[intern(f"#{topic}")] = 1.0
    names = (_terms("".join(found).rpartition(".")[2]) for found in _NAME.findall(title))
    return Wording(vector, topics, tuple(terms[-1] for terms in names if terms))


@lru_cache(maxsize=4096)
def _terms(token: str) -> tuple[str, ...]:
    """A word's stem; for an identifier, the stems of its parts and the whole."""
    parts = []
    for part in _PART.findall(token) if token.isascii() or _UNSPACED_SCRIPT.search(token) else token.split("_"):
        if _UNSPACED_SCRIPT.match(part):
            parts += [part[at : at + 2] for at in range(max(1, len(part) - 1))]
        elif part:
            parts.append(part.casefold())
    terms = [_stem(part) for part in parts if part not in _STOP_WORDS]
    if len(parts) > 1:
        terms.append("".join(parts))
    return tuple(map(intern, terms))


def _stem(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        word = word[:-3] + "y"
    elif word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 3:
        word = word[:-1]
    word = _ENDING.sub("", word)
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word
