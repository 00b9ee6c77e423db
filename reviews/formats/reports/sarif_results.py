"""The results of a SARIF run as observations."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviews.errors import MalformedReport
from reviews.formats.reports import analysers, spellings
from reviews.formats.reports.entry import Entry, as_number
from reviews.formats.reports.observations import line_range
from reviews.formats.reports.sarif_run import NOTHING, SHARED_TEXT, Run
from reviews.rules.matching import defects
from reviews.rules.record.report import Observation, Skipped, Spot
from reviews.rules.text import shorten
from reviews.rules.vocabulary import SECURITY, Severity, highest

_LEVELS = {"error": Severity.MAJOR, "warning": Severity.MINOR, "note": Severity.NIT, "none": Severity.NIT}
_SEVERITIES = {severity.value: severity for severity in Severity}
_SHORTEST_DESCRIPTION, _ALL_DESCRIPTIONS = 100, 2_000_000  # characters
_NO_CLAIM = {"pass": "the check passed", "not_applicable": "the check does not apply", "informational": "informational"}


class _Rule(NamedTuple):
    level: Severity | None
    security: bool
    tags: list[str]
    description: str
    properties: Entry


class Results:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._rules: dict[str, _Rule] = {}
        # Each result gets a copy of its rule's description, so the more results, the shorter that is.
        self._room = max(
            _SHORTEST_DESCRIPTION, min(SHARED_TEXT, _ALL_DESCRIPTIONS // (len(run.entry.items("results")) + 1))
        )

    def read(self, result: Entry, index: int) -> Observation | Skipped:
        observation = analysers.as_meant(self.run.tool, self._observation(result, index))
        reason = _NO_CLAIM.get(result.word("kind"))
        if reason or result.word("baseline_state") == "absent":
            return Skipped(index=index, title=observation.title, reason=reason or "no longer present")
        for suppression in result.children("suppressions"):
            if suppression.word("status", "state") in ("", "accepted"):
                in_source = observation if suppression.word("kind") != "external" else None
                said = ("suppressed in source" if in_source else "suppressed", suppression.text("justification"))
                reason = ": ".join(filter(None, said))
                return Skipped(index=index, title=observation.title, reason=reason, in_source=in_source)
        return observation

    def _observation(self, result: Entry, index: int) -> Observation:
        component, described = self.run.find_rule(result.child("rule"), result)
        rule_id = result.text("rule_id") or result.child("rule").text("id") or described.text("id")[:200]
        text = component.message(result.child("message"), described) or rule_id
        if not text:
            raise MalformedReport(f"{result.place} has no 'message'.")
        rule, properties = self._rule(described), result.child("properties")
        own = properties.child("review_ledger")  # what this product's export knows beyond SARIF's three levels
        level = own.choice(_SEVERITIES, "severity") or result.choice(_LEVELS, "level") or rule.level or Severity.MINOR
        rated = properties if own.fields or properties.get("security_severity") is not None else rule.properties
        score, word = as_number(rated.get("security_severity")), rated.word("security_severity")
        unrated = bool(word) and score is None and word not in spellings.SEVERITIES
        severity = highest((level, analysers.security_floor(score, word or properties.word("severity"))))
        security = rule.security or _tagged_security(result) or (word and score != 0)
        package = analysers.package_in(text)
        title, detail = _words(text, package, rule_id, rule.description)
        places = [] if own.flag("whole_change") else list(self.run.places(result.children("locations")))
        path, region = places[0] if places else (None, NOTHING)
        line, end_line = line_range(region.line("start_line"), region.line("end_line"))
        others = [*places[1:], *self.run.places(self._other_locations(result))] if path else []
        flow = dict.fromkeys(
            (other, *line_range(span.line("start_line"), span.line("end_line"))) for other, span in others
        )
        return Observation(
            index=index,
            title=title,
            detail=detail,
            evidence=region.child("snippet").text("text") or own.text("evidence"),
            fix=next(result.children("fixes"), NOTHING).child("description").text("text") or own.text("fix"),
            path=path,
            line=line,
            end_line=end_line,
            flow=[Spot(path=other, line=at, end_line=end) for other, at, end in flow if (other, at) != (path, line)],
            package=package and (_module(result, package) or package),
            severity=severity,
            severity_unknown=unrated and not severity.serious,
            category=own.text("category")[:100].lower() or (SECURITY if security else ""),
            confidence=spellings.CONFIDENCES.get(properties.word("issue_confidence")),
            rule=rule_id,
            defect=own.text("defect")[:100] or defects.of_analyser(rule_id[:200], [*_tags(result), *rule.tags]),
            absent_on_base=result.word("baseline_state") == "new",
        )

    def _rule(self, rule: Entry) -> _Rule:
        if rule.place not in self._rules:
            override = self.run.overrides.get(rule.place, NOTHING) if rule.place else NOTHING
            description = shorten(rule.child("short_description").text("text"), self._room)
            self._rules[rule.place] = _Rule(
                override.choice(_LEVELS, "level") or rule.child("default_configuration").choice(_LEVELS, "level"),
                _tagged_security(rule),
                _tags(rule),
                # ruff describes a rule by its message's template, which says nothing more.
                "" if re.search(r"\{\w+\}", description) else description,
                rule.child("properties"),
            )
        return self._rules[rule.place]

    def _other_locations(self, result: Entry) -> Iterator[Entry]:
        for flow in result.children("code_flows"):
            for thread in flow.children("thread_flows"):
                for step in thread.children("locations"):
                    yield (step if "location" in step else self.run.listed("thread_flow_locations", step)).child(
                        "location"
                    )
        for stack in result.children("stacks"):
            yield from (frame.child("location") for frame in stack.children("frames"))
        yield from result.children("related_locations")


def _words(text: str, package: str, rule_id: str, description: str) -> tuple[str, str]:
    """A title and a detail. A scanner's message opens with what it scanned, and its rule says what is wrong."""
    if package or text.startswith("Artifact: "):
        wrong = description.partition("\n")[0] or f"Vulnerable to {rule_id}"
        title = wrong if package in wrong else f"{package}: {wrong}"
        return title if rule_id in title else f"{title} ({rule_id})", text
    title, _, rest = text.partition("\n")
    return title.strip(), rest.strip() or (description if description != title else "")


def _module(result: Entry, package: str) -> str:
    """govulncheck's message names a Go package, and `go.mod` the module that holds it."""
    frames = (frame for stack in result.children("stacks") for frame in stack.children("frames"))
    modules = (frame.text("module").partition("@")[0] for frame in frames)
    return max((module for module in modules if f"{package}/".startswith(f"{module}/")), key=len, default="")


def _tagged_security(entry: Entry) -> bool:
    return any(spellings.category(name) == SECURITY for name in _tags(entry) if name)


def _tags(entry: Entry) -> list[str]:
    """Of a rule or a result: its tags, and its places in a taxonomy such as CWE."""
    properties = entry.child("properties")
    taxa = [*entry.children("taxa"), *(related.child("target") for related in entry.children("relationships"))]
    named = [(taxon.child("tool_component").text("name"), taxon.text("id")) for taxon in taxa]
    names = [f"CWE-{_number(key)}" if name.upper() == "CWE" else name for name, key in named]
    names += [f"CWE-{_number(cwe)}" for cwe in properties.text("cwe").split("\n")[:20] if cwe]
    return [*names, *properties.text("tags").split("\n")[:50], properties.text("category")]


def _number(text: str) -> str:
    return "".join(re.findall(r"\d+", text[:100])[:1]) or "0"
