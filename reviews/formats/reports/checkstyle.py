"""Checkstyle's XML, which many other linters write too."""

from xml.etree import ElementTree

from reviews.errors import FailedReport, MalformedReport
from reviews.formats.reports import analysers
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.record.report import MAX_LINE, Observation, Report, Skipped
from reviews.rules.text import shorten
from reviews.rules.vocabulary import Severity

_SEVERITIES = {"error": Severity.MAJOR, "warning": Severity.MINOR, "info": Severity.NIT}


def looks_like_checkstyle(text: str) -> bool:
    return text.lstrip().startswith("<") and "<checkstyle" in text[:2_000].lower()


def read_checkstyle(text: str, limits: Limits) -> Report:
    if "<!ENTITY" in text:
        raise MalformedReport("The Checkstyle XML declares entities, which are not read.")
    check_count(text.count("<error"), limits)
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise MalformedReport(f"The Checkstyle XML is cut off or not valid: {error}.") from None
    if (failure := root.find(".//exception")) is not None:
        raise FailedReport(f"The tool says that it failed: {shorten((failure.text or '').strip(), 300)}")
    if unknown := [one.tag for one in root.iter() if one.tag not in ("checkstyle", "file", "error")]:
        raise MalformedReport(f"The Checkstyle XML has <{unknown[0][:40]}>, where <file> and <error> are expected.")
    entries = [(file.get("name"), error) for file in root.iter() for error in file.findall("error")]
    read = [_entry(index, path, error) for index, (path, error) in enumerate(entries)]
    return Report(
        format="checkstyle",
        analyser=True,
        analysed=[file.attrib["name"] for file in root.iter("file") if file.get("name")],
        findings=[one for one in read if isinstance(one, Observation)],
        skipped=[one for one in read if isinstance(one, Skipped)],
    )


def _entry(index: int, path: str | None, error: ElementTree.Element) -> Observation | Skipped:
    message, line = error.get("message", "").strip(), error.get("line", "").strip() or "0"
    if not message or not (line.isdecimal() and len(line) < 12 and int(line) <= MAX_LINE):
        raise MalformedReport(f"<error> {index + 1} of the Checkstyle XML needs a message, and a number as its line.")
    title, _, detail = message.partition("\n")
    word = error.get("severity", "").strip().lower()
    if word == "ignore":
        return Skipped(index=index, title=title, reason="its severity is ignore")
    seen = Observation(
        index=index,
        title=title,
        detail=detail.strip(),
        path=path or None,
        line=int(line) or None,
        severity=_SEVERITIES.get(word, Severity.MINOR),
        severity_unknown=word not in _SEVERITIES,
        rule=error.get("source", "").strip()[:200],
    )
    return analysers.as_meant("", seen)
