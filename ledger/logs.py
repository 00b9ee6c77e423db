"""The log of `serve` and `worker`, on standard error: a line of text or of JSON for each event."""

import json
import logging
import os
from datetime import UTC, datetime
from typing import Any

from reviews.config import Config, load_config
from reviews.errors import Refusal
from reviews.keys import known_keys
from reviews.secrets.masking import mask

# What every record has. Anything else was passed as `extra`. Django adds whole requests, which hold secrets.
_NOT_FACTS = {*vars(logging.makeLogRecord({})), "message", "asctime", "request"}


class TextLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        facts = "".join(f" {name}={json.dumps(value, default=str)}" for name, value in _facts(record).items())
        message = record.message if record.message.isprintable() else repr(record.message)
        return f"{_time(record)} {record.levelname.lower()} {message}{facts}"


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {"time": _time(record), "level": record.levelname.lower(), "logger": record.name, "pid": record.process}
        line |= {"message": record.getMessage(), **_facts(record)}
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class MaskedHandler(logging.StreamHandler):
    """An exception's words may quote a key or a password."""

    def format(self, record: logging.LogRecord) -> str:
        try:
            config = load_config()
        except (Refusal, OSError):
            config = Config(public_url="")
        return mask(super().format(record), known_keys(config))


def start_logging() -> None:
    formatter = _chosen("REVIEW_LEDGER_LOG_FORMAT", {"text": TextLines, "json": JsonLines})
    levels = {"warning": logging.WARNING, "info": logging.INFO, "error": logging.ERROR}
    level = _chosen("REVIEW_LEDGER_LOG_LEVEL", levels)
    handler = MaskedHandler()
    handler.setFormatter(formatter())
    # Libraries tell of every request that they make, with its address.
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    for name in ("ledger", "reviews"):
        logging.getLogger(name).setLevel(level)
    for name in ("django", "django-q", "waitress"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [], True
        logger.setLevel(logging.ERROR)


def _chosen(variable: str, choices: dict[str, Any]) -> Any:
    """The first choice is the default."""
    name = os.environ.get(variable, "").strip().lower() or next(iter(choices))
    if name not in choices:
        raise Refusal("bad_environment", f"{variable} is '{name}'. Use one of: {', '.join(choices)}.")
    return choices[name]


def _facts(record: logging.LogRecord) -> dict[str, Any]:
    facts = {name: value for name, value in vars(record).items() if name not in _NOT_FACTS and value != ""}
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in facts.items()}


def _time(record: logging.LogRecord) -> str:
    return datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
