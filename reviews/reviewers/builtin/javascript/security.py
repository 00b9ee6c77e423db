"""Unsafe calls and settings in JavaScript and TypeScript, in Node and in browsers."""

from reviews.reviewers.builtin.common.checks import Check, Written
from reviews.reviewers.builtin.common.sinks import SQL, Origin, Sink, Sinks
from reviews.rules.vocabulary import Severity

_REQUEST = (
    r"((c|ctx|context)\.)?(req|request)\.(query|params?|body|headers?|cookies|json\(|text\(|formData\()"
    r"|ctx\.(query|params)|(window\.|document\.)?location\.(hash|search)|([\w.]+\.)?searchParams\.get\("
    r"|@(Query|Param|Body)\("
)
_PROCESS = r"((child_?[pP]rocess|cp|shell(js)?|require)\.)?"
_FILES = r"(fs\w*(\.promises)?\.)?(read|write|append)File(Sync)?|fs\w*\.(create\w+Stream|unlink\w*|rm\w*|readdir\w*)"
_RESPONSE = r"(res|response|reply|ctx|c)(\.status)?"
_SINKS = (
    Sink("code-injection", r"((window|globalThis)\.)?eval|vm\.runIn\w+|new Script", Origin.COMPUTED),
    Sink("code-injection", r"(new )?Function", Origin.PARAMETER, slice(-1, None)),
    Sink("command-injection", rf"{_PROCESS}exec(Sync|Async)?", Origin.PARAMETER, in_file="child_process|shelljs"),
    Sink(
        "command-injection",
        rf"{_PROCESS}(spawn|execFile)(Sync)?",
        Origin.PARAMETER,
        slice(2),
        r"shell:true|^\S*\(.(ba)?sh.,\[.-c",
    ),
    Sink(SQL, r"(.*\.)?(query|execute|exec|run|all|get|each|prepare|raw|unsafe|\$\w+RawUnsafe)", Origin.COMPUTED),
    Sink("cross-site-scripting", r".*(\.(inner|outer)HTML|__html) =|document\.write(ln)?", Origin.PARAMETER),
    Sink("cross-site-scripting", r".*\.insertAdjacentHTML", Origin.PARAMETER, slice(1, 2)),
    Sink("cross-site-scripting", rf"{_RESPONSE}\.(send|write|end|html)", Origin.REQUEST, holding=r"\([\"'`].*<\w"),
    Sink(
        "path-traversal", rf"{_FILES}|{_RESPONSE}\.(sendFile|download)", Origin.REQUEST, holding=r"^(?!.*\broot\b[:,}])"
    ),
    Sink("open-redirect", rf"{_RESPONSE}\.redirect", Origin.REQUEST, slice(-1, None), r"^(?!.*\([\"'`]/\w)"),
    Sink(
        "request-forgery",
        r"fetch|axios(\.(get|post))?|got|https?\.(get|request)",
        Origin.REQUEST,
        holding=r"^[\w.]+\([^\"'`]",
    ),
    Sink("unsafe-deserialization", r"(\w+\.)?unserialize", Origin.COMPUTED, in_file="node-serialize"),
)
_WEAK_HASH = r"([\w.]+\.)?createHash\(.(?P<subject>(?i:md5|sha1))\W"

CHECKS: tuple[Check, ...] = (
    Sinks(_REQUEST, _SINKS),
    Written("unverified-tls", "pair", r".?rejectUnauthorized.?:false"),
    Written("unverified-tls", "assignment_expression", r"process\.env\W+NODE_TLS_REJECT_UNAUTHORIZED\W*=.?0"),
    Written("weak-hash", "call_expression", _WEAK_HASH + r"[^()]*\)$", "passw", Severity.MAJOR),
    Written("weak-hash", "call_expression", _WEAK_HASH + r"[^()]*\)$"),
    Written("weak-cipher", "call_expression", r"([\w.]+\.)?createCipher(\(|iv\(.(des|rc4|[\w-]*ecb))"),
    Written(
        "weak-randomness",
        "call_expression",
        r"Math\.random\(\)$",
        r"passw|secret|token|otp\b|salt|api_?key|session_?id",
    ),
    Written("unsigned-token", "pair", r"algorithms?:\[?[^\]]*[\"']none[\"']"),
    Written("world-writable", "call_expression", r"([\w.]+\.)?chmod(Sync)?\(.*,.?0?o?777.?[,)]"),
)
