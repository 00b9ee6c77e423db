"""Unsafe calls and settings in Go."""

from reviews.reviewers.builtin.common.checks import Check, Written
from reviews.reviewers.builtin.common.sinks import SQL, Origin, Sink, Sinks
from reviews.rules.vocabulary import Severity

_REQUEST = (
    r"(r|req|request|c\.Request)\.(URL\.(Query\(|RawQuery)|(Post)?Form(Value\(|\.Get\(|\[)|PathValue\(|Header\.Get\()"
    r"|(c|ctx)\.((Default)?Query|Param|PostForm|QueryParam|FormValue|GetHeader)\(\"|mux\.Vars\(|chi\.URLParam\("
)
_COMMAND = r"exec\.Command(Context)?"
_SINKS = (
    Sink(
        "command-injection",
        _COMMAND,
        Origin.PARAMETER,
        slice(2, 4),
        r'"(/[\w/]+/)?(ba|z)?sh","-c"|"cmd(\.exe)?","/[cC]"',
    ),
    Sink("command-injection", r"exec\.Command", Origin.REQUEST),
    Sink(SQL, r".*\.((Query(Row)?x?|Exec|Prepare)(Context)?|MustExec|Raw|Get|Select)", Origin.COMPUTED, slice(2)),
    Sink("cross-site-scripting", r"template\.(HTML|JS)", Origin.PARAMETER),
    Sink(
        "cross-site-scripting",
        r"fmt\.Fprint\w*|io\.WriteString|w\.Write",
        Origin.REQUEST,
        slice(None),
        r'(\(w,|^w\.).*["`].*<\w',
    ),
    Sink("path-traversal", r"(os|ioutil)\.(Open\w*|Create|(Read|Write)File|ReadDir|Remove\w*)|c\.File", Origin.REQUEST),
    Sink("path-traversal", r"http\.ServeFile", Origin.REQUEST, slice(2, 3)),
    Sink("open-redirect", r"http\.Redirect", Origin.REQUEST, slice(2, 3), r'^(?!.*"/\w)'),
    Sink("request-forgery", r"http\.(Get|Post|Head)", Origin.REQUEST, holding=r'^[\w.]+\([^"]'),
)
_WEAK_HASH = r"(?P<subject>md5|sha1)\.(Sum|New)\("

CHECKS: tuple[Check, ...] = (
    Sinks(_REQUEST, _SINKS),
    Written("unverified-tls", "keyed_element assignment_statement", r"([\w.]+\.)?InsecureSkipVerify[:=]true"),
    Written("unverified-tls", "call_expression", r"ssh\.InsecureIgnoreHostKey\("),
    Written("weak-cipher", "keyed_element", r"MinVersion:tls\.Version(SSL30|TLS1[01])"),
    Written("weak-cipher", "call_expression", r"(des|rc4)\.New\w*Cipher\(|rsa\.GenerateKey\(.*,(512|1024)\)"),
    Written("weak-hash", "call_expression", _WEAK_HASH, "passw", Severity.MAJOR),
    Written("weak-hash", "call_expression", _WEAK_HASH),
    Written(
        "weak-randomness",
        "call_expression",
        r"rand\.(Int[nN]|Int\d+[nN]?|Uint\d+)\(|rand\.Int\(\)",
        r"passw|secret|token|otp\b|salt|api_?key|session_?id",
    ),
    Written("unsigned-token", "selector_expression", r"jwt\.UnsafeAllowNoneSignatureType"),
    Written("world-writable", "call_expression", r"os\.Chmod\(.*,0o?(777|666)\)"),
)
