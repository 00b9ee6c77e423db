"""Which of ruff's rules the security and correctness reviewers apply, and how much each matters."""

from typing import NamedTuple

from reviews.reviewers.builtin.python.ruff import Diagnostic
from reviews.reviewers.builtin.source import Source
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

BLOCKER, MAJOR, MINOR = Severity.BLOCKER, Severity.MAJOR, Severity.MINOR


class Rule(NamedTuple):
    severity: Severity
    detail: str
    fix: str = ""
    title: str = ""  # where ruff's own message would be unclear


def _table(groups: dict[str, Rule]) -> dict[str, Rule]:
    return {code: rule for codes, rule in groups.items() for code in codes.split()}


SECURITY_RULES = _table(
    {
        "S102 S307": Rule(
            MAJOR,
            "Whoever controls the string can run any code in this process.",
            "Parse the value instead, with `json.loads` or `ast.literal_eval`, or look it up in a table.",
            "Code injection: a computed string is run with `eval` or `exec`",
        ),
        "S602 S605": Rule(
            MAJOR,
            "A value that holds `;` or `$(...)` runs commands of its own.",
            "Pass a list of arguments to `subprocess.run` without `shell=True`, or quote values with `shlex.quote`.",
            "Shell injection: a computed command is run through a shell",
        ),
        "S608": Rule(
            MAJOR,
            "A value that holds a quote changes what the query does.",
            "Use placeholders in the query, and pass the values as parameters.",
            "SQL injection: a query is built from strings",
        ),
        "S301 S302": Rule(
            MAJOR,
            "Loading crafted data runs any code in this process.",
            "Use JSON, or check a signature on the data first.",
            "Unsafe deserialisation with `pickle` or `marshal`",
        ),
        "S506": Rule(MAJOR, "A crafted document can build any Python object.", "Use `yaml.safe_load`."),
        "S501 S323 S507": Rule(
            MAJOR,
            "Anyone on the network path can pose as the server.",
            "Keep verification on, and trust the server's certificate authority or host key.",
        ),
        "S304 S305 S502 S503 S505": Rule(
            MAJOR, "This cipher, protocol or key size can be broken.", "Use the library's current default."
        ),
        "S201": Rule(
            MAJOR,
            "The debugger lets any visitor run code.",
            "Take `debug` from the configuration.",
            "The Flask debugger is switched on",
        ),
        "S202": Rule(
            MAJOR,
            "A crafted archive writes outside the target folder.",
            'Pass `filter="data"`.',
            "Path traversal: an archive is extracted without a filter",
        ),
        "S701": Rule(MAJOR, "Values reach HTML unescaped, which allows cross-site scripting.", "Set `autoescape`."),
        "PLE2502": Rule(MAJOR, "They make code look different from how it runs.", "Write them as escapes."),
        "S103": Rule(MINOR, "Other users of the machine can change the file.", "Grant only what the owner needs."),
        "S303 S324": Rule(
            MINOR,
            "MD5 and SHA-1 are broken, and far too fast for passwords.",
            "Use SHA-256, scrypt for passwords, or pass `usedforsecurity=False`.",
        ),
        "S311": Rule(MINOR, "The `random` module's output can be predicted.", "Use the `secrets` module."),
        "S113": Rule(MINOR, "A server that never answers blocks this call for ever.", "Pass `timeout=`."),
        "S306": Rule(MINOR, "Another process can take the name first.", "Use `tempfile.NamedTemporaryFile`."),
        "S308 S704": Rule(
            MINOR, "Text that a user supplied would reach the page as HTML.", "Escape the values that go into it."
        ),
        "S313 S314 S315 S316 S317 S318 S319": Rule(
            MINOR, "A crafted document can exhaust memory.", "Parse XML from outside with `defusedxml`."
        ),
        "S312 S321 S508 S509": Rule(MINOR, "This protocol sends credentials unprotected.", "Use an encrypted one."),
        "S601 S604 S609 S610 S611 S612": Rule(MINOR, "This is open to injection if any part comes from outside."),
    }
)

CORRECTNESS_RULES = _table(
    {
        "F821": Rule(BLOCKER, "This raises NameError when it runs.", "Import or define the name, or stop using it."),
        "F823 PLE0118": Rule(BLOCKER, "The name is read before it has a value.", "Assign it first, or rename it."),
        "F404 F406 F407 F621 F622 F701 F702 F704 F706 F707 PLE0115 PLE0117 PLE1132 PLE1142 PLE1700": Rule(
            BLOCKER, "Python refuses to compile this file."
        ),
        "F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 PLE1300 PLE1307": Rule(
            BLOCKER, "Formatting this string raises an error.", "Make the placeholders and the values agree."
        ),
        "B016 B030 F633 F901 PLE0100 PLE0101 PLE0241 PLE0303 PLE0304 PLE0305 PLE0307 PLE0308 PLE0309 PLE0643 "
        "PLE1507 PLW0245 PLW1501 RUF016": Rule(BLOCKER, "This raises an error when it runs."),
        "F822 PLE0604 PLE0605": Rule(MAJOR, "`import *` from this module fails.", "Correct `__all__`."),
        "PLE0237 PLE0302": Rule(MAJOR, "This raises an error when the class is used."),
        "PLE1205 PLE1206": Rule(MAJOR, "The message is lost, and a logging error is printed in its place."),
        "F631 PLW0129": Rule(MAJOR, "The assertion does not check what it seems to.", "Assert the condition itself."),
        "F634 PLW0177 RUF034": Rule(MAJOR, "The result is the same whatever the values are."),
        "F632": Rule(MAJOR, "`is` compares identity, so equal values can differ.", "Use `==` or `!=`."),
        "F601 F602": Rule(MAJOR, "The later value silently replaces the earlier one.", "Remove or rename one key."),
        "B002 B003 B015 B035 PLW0133": Rule(MAJOR, "This does not have the effect that it seems to have."),
        "B012": Rule(MAJOR, "An exception on its way out is silently lost.", "Move the jump out of `finally`."),
        "B025 B029 PLW0711": Rule(MAJOR, "An exception that this handler names never reaches it."),
        "T100": Rule(MAJOR, "The program stops here and waits for a terminal.", "Remove it."),
        "ASYNC210 ASYNC212 ASYNC251": Rule(
            MAJOR, "Every other task waits while this blocks the event loop.", "Await an asynchronous equivalent."
        ),
        "B006": Rule(MINOR, "All calls share one object.", "Default to `None`, and create the object inside."),
        "F811": Rule(MINOR, "The earlier definition is never used.", "Remove or rename one of them."),
        "B023": Rule(MINOR, "Called after the loop, it sees only the last value.", "Bind the value as a default."),
        "E722": Rule(MINOR, "It also catches Ctrl-C and exits.", "Name the exceptions that are expected."),
        "RUF006": Rule(MINOR, "A task that nothing refers to can be collected before it ends."),
        "B005 B020 B031 B032 B039 F402 F504 F522 F523 PLE1310 PLW0127 RUF024": Rule(
            MINOR, "This probably does not do what was meant."
        ),
    }
)


def observe(source: Source, diagnostic: Diagnostic, rule: Rule, category: str) -> Observation:
    return source.observe(
        diagnostic.code,
        diagnostic.line,
        rule.severity,
        rule.title or diagnostic.message,
        end_line=diagnostic.end_line if diagnostic.end_line > diagnostic.line else None,
        detail=rule.detail,
        fix=rule.fix or diagnostic.fix,
        category=category,
    )
