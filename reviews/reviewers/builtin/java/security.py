"""Unsafe calls and settings in Java, with servlets, Spring and JAX-RS."""

from reviews.reviewers.builtin.common.checks import Check, Written
from reviews.reviewers.builtin.common.sinks import SQL, Origin, Sink, Sinks
from reviews.rules.vocabulary import Severity

_REQUEST = (
    r"(?i:\w*req(uest)?)\.get(Parameter\w*|Header|QueryString|Cookies|InputStream|PathInfo)\("
    r"|(final )?@(Request(Param|Body|Header)|PathVariable|CookieValue|(Query|Path|Form|Header)Param)\b"
)
_QUERIES = r"execute(Query|Update)?|prepare(Statement|Call)|addBatch|create(Native|SQL)?Query|query(For\w+)?|update"
_SINKS = (
    Sink("command-injection", r"(Runtime\.getRuntime|runtime|rt)\.exec", Origin.PARAMETER),
    Sink("command-injection", r"new ProcessBuilder|.*\.command", Origin.PARAMETER, slice(None), r'sh","-c"|"/[cC]"'),
    Sink("code-injection", r"(?i).*engine\w*\.eval|.*\.parseExpression", Origin.PARAMETER, in_file="ScriptEngine|Spel"),
    Sink(SQL, rf"(.*\.)?({_QUERIES})", Origin.COMPUTED),
    Sink("unsafe-deserialization", r"new (ObjectInputStream|XMLDecoder)", Origin.PARAMETER),
    Sink("cross-site-scripting", r".*\.getWriter\.(print(ln)?|write)|out\.print(ln)?", Origin.REQUEST),
    Sink("path-traversal", r"new File((In|Out)putStream|Reader|Writer)?|Paths\.get|Path\.of", Origin.REQUEST, slice(2)),
    Sink("open-redirect", r".*\.sendRedirect", Origin.REQUEST, holding=r'^(?!.*\("/\w)'),
    Sink("request-forgery", r"new URL|restTemplate\.\w+", Origin.REQUEST, holding=r'^[\w.]+\([^"]'),
)
_WEAK_HASH = r'MessageDigest\.getInstance\("(?P<subject>MD5|SHA-?1)"\)$|DigestUtils\.(md5|sha1)'

CHECKS: tuple[Check, ...] = (
    Sinks(_REQUEST, _SINKS),
    Written("unverified-tls", "method_declaration", r"(@\w+)?publicvoidcheckServerTrusted\(.*\)[\w.,]*\{(//[^}]*)?\}$"),
    Written("unverified-tls", "method_invocation", r"[\w.()]*[hH]ostnameVerifier\(\(\w+,\w+\)->true\)"),
    Written(
        "unverified-tls",
        "field_access",
        r"(NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)\.INSTANCE",
    ),
    Written("weak-hash", "method_invocation", _WEAK_HASH, "passw", Severity.MAJOR),
    Written("weak-hash", "method_invocation", _WEAK_HASH),
    Written("weak-cipher", "method_invocation", r'Cipher\.getInstance\("(DES|RC[24]|Blowfish|AES"|AES/ECB)'),
    Written(
        "weak-randomness",
        "object_creation_expression method_invocation",
        r"newRandom\(\)$|Math\.random\(\)$",
        r"passw|secret|token|otp\b|salt|api_?key|session_?id",
    ),
    Written(
        "external-entities",
        "method_invocation",
        r'\w+\.setFeature\(".*(external-\w+-entities",true|disallow-doctype-decl",false)',
    ),
)
