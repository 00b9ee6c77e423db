"""What an assignment's requests used, and which model answered them."""

from reviews.config import ModelSettings
from reviews.reviewers.model.conversation import Tokens, Turn
from reviews.rules.policy.families import family_of
from reviews.rules.record.report import Usage


def add_up(turns: list[Turn], settings: ModelSettings, seconds: float) -> Usage:
    names = list(dict.fromkeys(turn.model for turn in turns if turn.model))
    families = {family_of(name) for name in names}
    family = settings.family or (families.pop() if len(families) == 1 else None)
    usage = Usage(seconds=seconds, model=", ".join(names)[:200] or None, family=family)
    counts = [turn.tokens for turn in turns if turn.tokens]
    if not turns or len(counts) < len(turns):
        return usage
    figures = {
        "input_tokens": sum(count.input for count in counts),
        "output_tokens": sum(count.output for count in counts),
        "cost": _cost(counts, settings),
    }
    return usage.model_copy(update=figures)


def _cost(counts: list[Tokens], settings: ModelSettings) -> float | None:
    if settings.input_price is None or settings.output_price is None:
        return None
    read = settings.input_price if settings.cache_read_price is None else settings.cache_read_price
    written = settings.input_price if settings.cache_write_price is None else settings.cache_write_price
    millionths = sum(
        (count.input - count.cache_read - count.cache_written) * settings.input_price
        + count.cache_read * read
        + count.cache_written * written
        + count.output * settings.output_price
        for count in counts
    )
    return round(millionths / 1_000_000, 8)
