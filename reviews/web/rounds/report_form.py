"""A report as a form. Its fields come from the schema that models answer in, so every role and lens has its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django import forms

from reviews.reviewers.briefing.reply_format import Schema, reply_schema
from reviews.reviewers.job import Job
from reviews.rules.record.report import MAX_LINE
from reviews.rules.text import split_lines

MOST_FINDINGS = 50
_LONG_TEXTS = {"summary", "detail", "evidence", "fix", "note", "reason"}
_LABELS = {
    "dissent": "It defends this code",
    "path": "File",
    "finding": "Raises again",
    "accepted": "Is it settled?",
    "escalate": "Ask for a person",
}
_HEADINGS = {"audit": "Audit", "scores": "Scores", "rulings": "Rulings", "criteria": "Acceptance criteria"}
# What a row must have once anything is written in it.
_NEEDED = {"findings": "title", "audit": "accepted", "scores": "confidence", "rulings": "ruling", "criteria": "status"}
_FIRST = ("title", "severity", "path", "line", "accepted", "ruling", "status", "detail")


class PartForm(forms.Form):
    """One object of a report. Whatever is left empty is left out."""

    def __init__(
        self, data: Mapping[str, Any] | None, prefix: str, properties: dict[str, Schema], needed: str = ""
    ) -> None:
        super().__init__(data, prefix=prefix)
        self.needed = needed
        fields = dict(_fields(properties))
        self.fields = {name: fields[name] for name in (*(name for name in _FIRST if name in fields), *fields)}

    def clean(self) -> None:
        if self.needed and self.needed not in self.errors and self.answer() and self.needed not in self.answer():
            self.add_error(self.needed, "Fill this in, or empty the rest of this part.")

    def answer(self) -> dict[str, Any]:
        answer: dict[str, Any] = {}
        for name, value in self.cleaned_data.items():
            if value not in ("", None, []):
                outer, _, inner = name.rpartition(".")
                (answer.setdefault(outer, {}) if outer else answer)[inner] = value
        return answer

    def usual(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in _FIRST or len(self.fields) < 5]

    def further(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in _FIRST and len(self.fields) >= 5]


@dataclass
class Row:
    form: PartForm
    about: dict[str, Any]  # the key that says what it answers for
    subject: Any = None


class ReportForm:
    def __init__(self, job: Job, data: Mapping[str, Any] | None, findings: int) -> None:
        properties = reply_schema(job)["properties"]
        self.sections = {
            name: list(_rows(job, data, name, properties[name]["items"]["properties"]))
            for name in _HEADINGS
            if name in properties
        }
        observation = properties.get("findings", {}).get("items", {}).get("properties")
        count = min(findings, MOST_FINDINGS) if observation else 0
        self.findings = [PartForm(data, f"findings-{at}", observation, "title") for at in range(count)]
        self.has_findings = "findings" in properties
        rest = {name: one for name, one in properties.items() if name not in _NEEDED}
        self.whole = PartForm(data, "report", rest)

    def parts(self) -> list[PartForm]:
        return [self.whole, *self.findings, *(row.form for rows in self.sections.values() for row in rows)]

    def headed_sections(self) -> list[tuple[str, list[Row]]]:
        return [(_HEADINGS[name], rows) for name, rows in self.sections.items() if rows]

    def report(self) -> dict[str, Any] | None:
        """None if a field is wrong."""
        if [part for part in self.parts() if not part.is_valid()]:
            return None
        report = self.whole.answer()
        for name, rows in self.sections.items():
            report[name] = [row.about | row.form.answer() for row in rows if row.form.answer()]
        if self.has_findings:
            report["findings"] = [form.answer() for form in self.findings if form.answer()]
        if not any(report.values()):
            # An empty form sent by mistake would count as a clean review.
            self.whole.add_error(None, "The form is empty. If you found nothing, say in the summary what you checked.")
            return None
        return report


def _rows(job: Job, data: Mapping[str, Any] | None, name: str, properties: dict[str, Schema]) -> Iterator[Row]:
    packet = job.packet
    subjects: list[tuple[dict[str, Any], Any]]
    if name == "criteria":
        subjects = [({"number": criterion.number}, criterion) for criterion in packet.criteria]
    else:
        asked: list[Any] = [*packet.findings, *packet.comments] or (packet.prior_findings if name == "audit" else [])
        subjects = [({"finding": one.id}, one) for one in asked]
    for at, (about, subject) in enumerate(subjects):
        rest = {key: one for key, one in properties.items() if key not in about}
        yield Row(PartForm(data, f"{name}-{at}", rest, _NEEDED[name]), about, subject)


def _fields(properties: dict[str, Schema], outer: str = "") -> Iterator[tuple[str, forms.Field]]:
    for name, schema in properties.items():
        schema = schema.get("anyOf", [schema])[0]
        if schema["type"] == "object":
            yield from _fields(schema["properties"], f"{name}.")
            continue
        field = _field(name, schema)
        label = (outer + name).replace(".", ": ").replace("_", " ").capitalize()
        field.label, field.required = label if outer else _LABELS.get(name, label), False
        if (hint := schema.get("description", "")) and name != "path":
            field.widget.attrs["placeholder"] = "1 to 10" if name == "confidence" else hint[0].upper() + hint[1:]
        yield outer + name, field


class _Lines(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in split_lines(super().clean(value)) if line.strip()]


def _field(name: str, schema: Schema) -> forms.Field:
    match schema:
        case {"type": "string", "enum": choices}:
            return forms.ChoiceField(choices=[("", "—"), *((one, one.replace("_", " ")) for one in choices)])
        case {"type": "boolean"}:
            choices = [("", "—"), ("yes", "yes"), ("no", "no")]
            return forms.TypedChoiceField(choices=choices, coerce=lambda word: word == "yes", empty_value=None)
        case {"type": "integer"}:
            return forms.IntegerField(min_value=1, max_value=10 if name == "confidence" else MAX_LINE)
        case {"type": "array"}:
            return _Lines(widget=forms.Textarea({"rows": 2}), help_text="One a line.")
    if name == "path":
        return forms.CharField(widget=forms.TextInput({"list": "changed-files"}))
    return forms.CharField(widget=forms.Textarea({"rows": 2}) if name in _LONG_TEXTS else None)
