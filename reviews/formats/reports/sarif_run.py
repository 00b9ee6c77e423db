"""One run of a SARIF log: its rules, and the look-ups that its results need."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from reviews.formats.reports.entry import Entry, as_text
from reviews.rules.text import clean, shorten

NOTHING = Entry({})
# Text that many results share is copied into each, so it has to be short.
SHARED_TEXT = 2000
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}", re.ASCII)
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\(\d+\)")


class Component:
    """The driver, or one of its extensions."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.rules = list(entry.children("rules"))
        self.by_id = {rule.text("id"): rule for rule in self.rules if rule.text("id")}
        self.messages = entry.child("global_message_strings")

    def message(self, message: Entry, rule: Entry) -> str:
        text = message.text("text", "markdown")
        if not text and (key := message.word("id")):
            text = rule.child("message_strings").child(key).text("text") or self.messages.child(key).text("text")
            text = shorten(text, SHARED_TEXT)
        if arguments := [shorten(as_text(argument), SHARED_TEXT) for argument in message.items("arguments")]:

            def fill(match: re.Match[str]) -> str:
                if match[1] is None:
                    return match[0][0]
                return arguments[int(match[1])] if int(match[1]) < len(arguments) else match[0]

            text = _PLACEHOLDER.sub(fill, text, count=50)
        return _LINK.sub(r"\1", text).strip() or shorten(rule.child("short_description").text("text"), SHARED_TEXT)


class Run:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        tool = entry.child("tool")
        self.driver = Component(tool.child("driver"))
        self.extensions = [Component(extension) for extension in tool.children("extensions")]
        self.tool = self.driver.entry.text("name")[:100]
        self.named = {part.entry.text(key): part for part in self.extensions for key in ("name", "guid")}
        self.owners = {rule: part for part in (*self.extensions, self.driver) for rule in part.by_id}
        self.bases = entry.get("original_uri_base_ids")
        self.notice_kinds = {kind.text("id"): kind for kind in self.driver.entry.children("notifications")}
        self.overrides = {
            self.find_rule(override.child("descriptor"), NOTHING)[1].place: override.child("configuration")
            for invocation in entry.children("invocations")
            for override in invocation.children("rule_configuration_overrides")
        }

    def find_rule(self, reference: Entry, result: Entry) -> tuple[Component, Entry]:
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
        return component, component.by_id.get(rule_id) or component.by_id.get(rule_id.rpartition("/")[0], NOTHING)

    def listed(self, key: str, reference: Entry) -> Entry:
        """The item of one of the run's lists that a reference names by its index."""
        number, items = reference.whole_number("index"), self.entry.items(key)
        if number is None or number >= len(items):
            return NOTHING
        return Entry(items[number], f"{self.entry.at(key)}[{number}]")

    def path(self, location: Entry) -> str | None:
        if not location.get("uri"):
            location = self.listed("artifacts", location).child("location")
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

    def places(self, locations: Iterator[Entry]) -> Iterator[tuple[str, Entry]]:
        """The path and the region of each location that is in a file."""
        for location in locations:
            place = location.child("physical_location")
            if path := self.path(place.child("artifact_location")):
                yield path, place.child("region")
