"""SARIF 2.1.0 logs as reports."""

import re
from urllib.parse import unquote

from reviews.errors import FailedReport, MalformedReport
from reviews.formats.reports import analysers, spellings
from reviews.formats.reports.entry import Entry, as_number, as_text
from reviews.formats.reports.native import line_range
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.record.report import Observation, Report, Skipped
from reviews.rules.text import clean, shorten
from reviews.rules.vocabulary import SECURITY, Severity

_LEVELS = {"error": Severity.MAJOR, "warning": Severity.MINOR, "note": Severity.NIT, "none": Severity.NIT}
_SEVERITIES = {severity.value: severity for severity in Severity}
_NO_CLAIM = {"pass": "the check passed", "not_applicable": "the check does not apply", "informational": "informational"}
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}", re.ASCII)
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\(\d+\)")
# Text that many results share is copied into each, so it has to be short.
_SHARED_TEXT = 2000
_NOTHING = Entry({})


def read_sarif(log: Entry, limits: Limits) -> Report:
    if log.text("version") not in ("", "2.1.0"):
        raise log.fault("SARIF 2.1.0", "version")
    runs = [_Run(run) for run in log.children("runs")]
    if not runs:
        raise FailedReport("The SARIF log holds no run, so no tool looked at the change.")
    for run in runs:
        run.refuse_failure()
    check_count(sum(len(run.entry.items("results")) for run in runs), limits)
    results = ((run, result) for run in runs for result in run.entry.children("results"))
    read = [run.read(result, index) for index, (run, result) in enumerate(results)]
    tools = list(dict.fromkeys(run.tool for run in runs))
    return Report(
        reviewer=shorten("+".join(filter(None, tools)), 100),
        format="sarif",
        analyser=True,
        reads=analysers.reads(tools),
        findings=[item for item in read if isinstance(item, Observation)],
        skipped=[item for item in read if isinstance(item, Skipped)],
    )


class _Component:
    """The driver, or one of its extensions."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.rules = list(entry.children("rules"))
        self.by_id = {rule.text("id"): rule for rule in self.rules if rule.text("id")}
        self.messages = entry.child("global_message_strings")


class _Run:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        tool = entry.child("tool")
        self.driver = _Component(tool.child("driver"))
        self.extensions = [_Component(extension) for extension in tool.children("extensions")]
        self.tool = self.driver.entry.text("name")[:100]
        self.named = {part.entry.text(key): part for part in self.extensions for key in ("name", "guid")}
        self.owners = {rule: part for part in (*self.extensions, self.driver) for rule in part.by_id}
        self.bases = entry.get("original_uri_base_ids")
        self.traits: dict[str, tuple[Severity | None, str, float | None, str]] = {}
        self.overrides = {
            self._find_rule(override.child("descriptor"), _NOTHING)[1].place: override.child("configuration")
            for invocation in entry.children("invocations")
            for override in invocation.children("rule_configuration_overrides")
        }

    def refuse_failure(self) -> None:
        tool = self.tool or "The tool"
        for invocation in self.entry.children("invocations"):
            notes = [
                note
                for key in ("tool_execution_notifications", "tool_configuration_notifications")
                for note in invocation.children(key)
            ]
            errors = [note for note in notes if note.word("level") == "error"]
            # An error notification means that the run is incomplete, whatever `executionSuccessful` says.
            if errors or invocation.flag("execution_successful") is False:
                causes = [self._notice(note) for note in (errors or notes)[:3]]
                cause = "; ".join(filter(None, causes)) or invocation.text("exit_code_description") or "no cause given"
                raise FailedReport(f"{tool} says that its run failed: {shorten(cause, 500)}")
        if self.entry.get("results") is None:
            raise FailedReport(f"{tool} gave no results ({self.entry.at('results')} is absent or null).")

    def read(self, result: Entry, index: int) -> Observation | Skipped:
        component, rule = self._find_rule(result.child("rule"), result)
        rule_id = result.text("rule_id") or result.child("rule").text("id") or rule.text("id")[:200]
        text = _message(result.child("message"), rule, component) or rule_id
        if not text:
            raise MalformedReport(f"{result.place} has no 'message'.")
        title, _, rest = text.partition("\n")
        if reason := _reason_to_skip(result):
            return Skipped(index=index, title=title, reason=reason)
        default_level, category, rule_score, description = self._rule_traits(rule)
        severity = result.choice(_LEVELS, "level") or default_level or Severity.MINOR
        properties = result.child("properties")
        score = as_number(properties.get("security_severity"))
        score = rule_score if score is None else score
        if score or _tagged_security(properties):
            category = SECURITY
        location = _first_place(result)
        region = location.child("region")
        line, end_line = line_range(region.line("start_line"), region.line("end_line"))
        path = self._path(location.child("artifact_location"))
        own = properties.child("review_ledger")  # what this product's export knows beyond SARIF's three levels
        severity = own.choice(_SEVERITIES, "severity") or severity
        category = own.text("category")[:100].lower() or category
        return Observation(
            index=index,
            title=title.strip(),
            detail=rest.strip() or (description if description != title else ""),
            evidence=region.child("snippet").text("text") or own.text("evidence"),
            fix=next(result.children("fixes"), _NOTHING).child("description").text("text") or own.text("fix"),
            path=path,
            line=line if path else None,
            end_line=end_line if path else None,
            severity=Severity.BLOCKER if score is not None and score >= 9 else severity,
            category=analysers.category(self.tool, rule_id) or category,
            confidence=spellings.CONFIDENCES.get(properties.word("issue_confidence")),
            rule=rule_id,
            absent_on_base=result.word("baseline_state") == "new",
        )

    def _notice(self, note: Entry) -> str:
        name = note.child("descriptor").text("id")
        kind = next((kind for kind in self.driver.entry.children("notifications") if kind.text("id") == name), _NOTHING)
        text = _message(note.child("message"), kind, self.driver) or name
        path = self._path(_first_place(note).child("artifact_location"))
        return f"{path}: {text}" if path else text

    def _find_rule(self, reference: Entry, result: Entry) -> tuple[_Component, Entry]:
        rule_id = result.text("rule_id") or reference.text("id")
        named = reference.child("tool_component")
        number = named.whole_number("index")
        if number is not None and number < len(self.extensions):
            component = self.extensions[number]
        elif named.text("guid", "name") and named.text("guid", "name") in self.named:
            component = self.named[named.text("guid", "name")]
        else:
            component = self.owners.get(rule_id, self.driver)
        number = result.whole_number("rule_index")
        number = reference.whole_number("index") if number is None else number
        if number is not None and number < len(component.rules):
            indexed = component.rules[number]
            if indexed.text("id") == rule_id or rule_id not in component.by_id:
                return component, indexed
        # `CA5350/md5` is a case of the rule `CA5350`.
        return component, component.by_id.get(rule_id) or component.by_id.get(rule_id.rpartition("/")[0], _NOTHING)

    def _rule_traits(self, rule: Entry) -> tuple[Severity | None, str, float | None, str]:
        """Its level, category, security severity and description."""
        if rule.place not in self.traits:
            properties = rule.child("properties")
            override = self.overrides.get(rule.place, _NOTHING) if rule.place else _NOTHING
            description = shorten(rule.child("short_description").text("text"), _SHARED_TEXT)
            self.traits[rule.place] = (
                override.choice(_LEVELS, "level") or rule.child("default_configuration").choice(_LEVELS, "level"),
                SECURITY if _tagged_security(properties) else "",
                as_number(properties.get("security_severity")),
                # ruff describes a rule by its message's template, which says nothing more.
                "" if re.search(r"\{\w+\}", description) else description,
            )
        return self.traits[rule.place]

    def _path(self, location: Entry) -> str | None:
        number, artifacts = location.whole_number("index"), self.entry.items("artifacts")
        if not location.get("uri") and number is not None and number < len(artifacts):
            location = Entry(artifacts[number], f"{self.entry.place}.artifacts[{number}]").child("location")
        uri = location.text("uri")[:4096]
        # Bounded, since bases can name each other in a circle.
        for _ in range(10):
            base = self.bases.get(location.text("uri_base_id")) if isinstance(self.bases, dict) else None
            if not base or re.match(r"[/\\]|[A-Za-z][\w+.-]*:", uri):
                break
            location = Entry(base, self.entry.at("original_uri_base_ids"))
            if folder := location.text("uri")[:400]:
                uri = f"{folder.removesuffix('/')}/{uri}"
        # A `file:` URI is decoded where paths are mapped.
        path = uri if uri.lower().startswith("file:") else clean(unquote(uri))
        return None if path in ("", ".", "./") else path


def _first_place(entry: Entry) -> Entry:
    return next(entry.children("locations"), _NOTHING).child("physical_location")


def _message(message: Entry, rule: Entry, component: _Component) -> str:
    text = message.text("text", "markdown")
    if not text and (key := message.word("id")):
        text = rule.child("message_strings").child(key).text("text") or component.messages.child(key).text("text")
        text = shorten(text, _SHARED_TEXT)
    if arguments := [shorten(as_text(argument), _SHARED_TEXT) for argument in message.items("arguments")]:

        def fill(match: re.Match[str]) -> str:
            if match[1] is None:
                return match[0][0]
            return arguments[int(match[1])] if int(match[1]) < len(arguments) else match[0]

        text = _PLACEHOLDER.sub(fill, text, count=50)
    return _LINK.sub(r"\1", text).strip() or shorten(rule.child("short_description").text("text"), _SHARED_TEXT)


def _reason_to_skip(result: Entry) -> str:
    if reason := _NO_CLAIM.get(result.word("kind")):
        return reason
    if result.word("baseline_state") == "absent":
        return "no longer present"
    for suppression in result.children("suppressions"):
        if suppression.word("status") in ("", "accepted"):
            where = "suppressed in source" if suppression.word("kind") == "in_source" else "suppressed"
            justification = suppression.text("justification")
            return f"{where}: {justification}" if justification else where
    return ""


def _tagged_security(properties: Entry) -> bool:
    return any(spellings.category(tag) == SECURITY for tag in properties.text("tags", "category").split("\n")[:50])
