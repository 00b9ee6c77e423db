"""Holding what an assessor cites against the change itself."""

import re
from collections.abc import Mapping

from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import FileTable, describe
from reviews.rules.deciding.intake import names_revision
from reviews.rules.globs import matches
from reviews.rules.record.packet import Packet
from reviews.rules.record.report import AuditAnswer, CriterionAnswer, Evidence, Report, Ruling
from reviews.rules.text import shorten, split_lines
from reviews.rules.vocabulary import CriterionStatus, RulingKind
from reviews.sources.git import Git

_PATH = r"(?<![\w/:.-])((?:[\w.@+-]+/)*(?:[\w@+-][\w.@+-]*\.[A-Za-z]\w{0,9}|[A-Z][a-z]+file))"
_CITATION = re.compile(rf"{_PATH}`?(?::L?|#L|,? \(?(?:at |on )?(?:lines? |L))(\d{{1,9}})\b")
_LINE_FIRST = re.compile(rf"\b[Ll]ines? (\d{{1,9}})(?:[-–]\d{{1,9}})? (?:of|in) `?{_PATH}")
_TEST = re.compile(rf"{_PATH}(?:(?:::\w+)+| > [^`\n]+(?=`))|\b(?:test_|[tT]est[A-Z])\w+\b(?!\.\w)")
_SHA = re.compile(r"\b[0-9a-f]{7,64}\b")
_TESTS_PASS = re.compile(
    r"((all|the|unit) )*(tests?|checks?|ci|suite)( \w+){0,2} (pass\w*|green|succeed\w*)( \w+){0,2}"
)
_SHORTEST_RATIONALE = 3  # words


class EvidenceChecker:
    """Gives back a report in which nothing counts for the change on the strength of evidence that is not there."""

    def __init__(self, git: Git | None, packet: Packet, table: FileTable, posted: list[str]) -> None:
        self.git, self.packet, self.table = git, packet, table
        self.posted = [_words(text) for text in posted]

    def checked(self, report: Report) -> Report:
        comments = {comment.id for comment in self.packet.comments}
        return report.model_copy(
            update={
                "criteria": [self._criterion(answer) for answer in report.criteria],
                "rulings": [self._ruling(ruling) for ruling in report.rulings],
                "audit": [self._comment(answer) if answer.finding in comments else answer for answer in report.audit],
            }
        )

    def _criterion(self, answer: CriterionAnswer) -> CriterionAnswer:
        if answer.status is CriterionStatus.MET and (fault := self._fault(answer.evidence)):
            note = f"The gate called it met, but {fault}."
            return answer.model_copy(update={"status": CriterionStatus.MISSING, "note": note})
        return answer

    def _fault(self, evidence: Evidence) -> str:
        """Whatever is cited has to be there. A rationale beside other evidence is only a remark."""
        faults = []
        if evidence.commit or (evidence.path and not evidence.test):
            faults.append(self._place_fault(evidence))
        if evidence.test:
            faults.append(self._test_fault(evidence.test))
        return next(filter(None, faults), "") if faults else self._rationale_fault(evidence.rationale)

    def _place_fault(self, evidence: Evidence) -> str:
        path, line = evidence.path.removeprefix("./"), evidence.line
        if not (path and line):
            return "it cites no file and line"
        if self.git is None:
            touched = any(file.path == path and file.touches(line, line) for file in self.packet.files)
            return "" if touched else f"the change does not touch {path}:{line}"
        sha = self._commit(evidence.commit)
        if not sha:
            return f"'{shorten(evidence.commit, 40)}' is not a commit of this change"
        show = ("--literal-pathspecs", "diff-tree", "-p", "--root", "--no-commit-id", "--text", sha, "--", path)
        files = [
            describe(file, self.table) for file in parse_diff(self.git.attempt(*show).stdout.decode(errors="replace"))
        ]
        blame = (
            self.git.maybe(
                "blame",
                "--porcelain",
                "--no-textconv",
                "--no-ignore-revs-file",
                f"-L{line},{line}",
                self.packet.head,
                "--",
                path,
            )
            or ""
        )
        if blame.startswith(sha) or any(file.path == path and file.touches(line, line) for file in files):
            return ""
        return f"{sha[:10]} does not touch {path}:{line}"

    def _commit(self, named: str) -> str:
        return next((commit.sha for commit in self.packet.commits if names_revision(named, commit.sha)), "")

    def _test_fault(self, test: str) -> str:
        first, *rest = re.split(r"::| > ", re.sub(r"\[.*\]$", "", test.strip()))
        name = (rest or [first])[-1].strip()
        if self._is_test_file(first) and (lines := self._lines(first)):
            found = not rest or _defines(name, lines)
        elif self.git and not ("/" in first and rest):
            name = name if " " in name else name.rpartition(".")[2]
            grep = self.git.attempt("grep", "-l", "-z", "-F", "-e", name, self.packet.head).stdout if name else b""
            paths = [hit.partition(":")[2] for hit in grep.decode(errors="replace").split("\0")]
            found = any(_defines(name, self._lines(path)) for path in [p for p in paths if self._is_test_file(p)][:50])
        else:
            found = False
        return "" if found else f"the test '{shorten(test, 120)}' does not exist"

    def _is_test_file(self, path: str) -> bool:
        return matches(path, self.table.test)

    def _rationale_fault(self, rationale: str) -> str:
        words = _words(rationale)
        if not words:
            return "it gave no evidence"
        if _TESTS_PASS.fullmatch(words) or len(words.split()) < _SHORTEST_RATIONALE:
            return f"'{shorten(rationale, 80)}' is no evidence"
        return "" if any(words in text for text in self.posted) else "its rationale was not posted on the change"

    def _ruling(self, ruling: Ruling) -> Ruling:
        if ruling.ruling is not RulingKind.UNFOUNDED:
            return ruling
        text = ruling.evidence
        cited = [*_CITATION.findall(text), *((path, line) for line, path in _LINE_FIRST.findall(text))][:50]
        absent = [f"{path}:{line}" for path, line in cited if not self._has_line(path, int(line))]
        tests = [found[0] for found in _TEST.finditer(text)][:10]
        if not absent and (cited or not all(map(self._test_fault, tests))):
            return ruling
        if absent or tests:
            fault = f"cites {(absent or tests)[0]}, which is not there"
        else:
            fault = "names no file and line, and no test, that shows it" if text.strip() else "gives no evidence"
        evidence = f"Ruled unfounded, but the ruling {fault}. {ruling.evidence}".strip()
        return Ruling(finding=ruling.finding, ruling=RulingKind.UNCERTAIN, evidence=evidence)

    def _has_line(self, cited: str, line: int) -> bool:
        cited = cited.removeprefix("./")
        if line in self._lines(cited):
            return True
        paths = self.git.list_files(self.packet.head) if self.git else [file.path for file in self.packet.files]
        return any(line in self._lines(path) for path in [p for p in paths if p.endswith(f"/{cited}")][:20])

    def _comment(self, answer: AuditAnswer) -> AuditAnswer:
        made_on = next(comment.commit for comment in self.packet.comments if comment.id == answer.finding)
        shas = [commit.sha for commit in self.packet.commits]
        later = shas[shas.index(made_on) + 1 :] if made_on in shas else shas
        if not answer.accepted or any(self._commit(sha) in later for sha in _SHA.findall(answer.note)):
            return answer
        return AuditAnswer(finding=answer.finding, accepted=False, note=f"No later commit is named. {answer.note}")

    def _lines(self, path: str) -> Mapping[int, str]:
        if self.git:
            content = self.git.read_files(self.packet.head, [path]).get(path, b"")
            return dict(enumerate(split_lines(content.decode(errors="replace")), 1))
        return next((file.shown_lines() for file in parse_diff(self.packet.diff) if file.path == path), {})


def _defines(name: str, lines: Mapping[int, str]) -> bool:
    """As the name of a function, method or class, or as the quoted title of a test."""
    word = re.escape(name)
    definition = re.compile(
        rf"\b(def|func|fn|function|class|void|fun|sub)\s+(\(.*\)\s*)?{word}\b|\b(it|test|describe|specify|Run)\b\W{{1,3}}{word}['\"`]"
    )
    return any(definition.search(line) for line in lines.values() if name in line)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
