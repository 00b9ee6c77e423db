"""Ways to switch off the checking of certificates and signatures that ruff's rules do not know."""

import re
from collections.abc import Iterator

from reviews.reviewers.builtin.python.ruff_rules import SECURITY_RULES
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import chain, compact, enclosing, field, find, first_line, text
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import SECURITY, Severity

_SWITCHED_OFF = re.compile(
    r"(verify_ssl|ssl_verify|verify_certs?|validate_certs?|check_hostname|verify_signature)=False"
    r"|(verify_mode|(ssl_)?cert_reqs)=\W?(ssl\.)?CERT_NONE\W?|tlsAllowInvalidCertificates=True"
)
# Alone, `verify` and `ssl` mean many things.
_ON_A_CONNECTION = {
    "verify=False": re.compile(r"(?i)session|client|request|http|jwt|boto|^(get|post|put|patch|delete|head|send)$"),
    "ssl=False": re.compile(r"TCPConnector|^(get|post|put|patch|delete|head|request)$"),
}
_SIDES = {"keyword_argument": ("name", "value"), "assignment": ("left", "right"), "pair": ("key", "value")}


def switched_off(source: Source) -> Iterator[Observation]:
    if not re.search(r"(?i)verif|ssl|cert|check_hostname", source.text):
        return
    for node in find(source.tree, *_SIDES):
        name, value = (field(node, side) for side in _SIDES[node.type])
        if not name or not value or (node.type == "assignment" and name.type != "attribute"):
            continue
        setting = (chain(name)[-1] or text(name).strip("\"'")) + "=" + compact(value)
        owners = chain(name)[:-1] if node.type == "assignment" else chain(enclosing(node, "call"))
        connection = _ON_A_CONNECTION.get(setting)
        if _SWITCHED_OFF.fullmatch(setting) or (connection and any(map(connection.search, owners))):
            # Where the caller asks for it, the default stays safe.
            is_optional = re.search(
                r"(?i)verif|insecure|cert|ssl", text(field(enclosing(node, "if_statement"), "condition"))
            )
            yield source.observe(
                "S501",
                first_line(node),
                Severity.NIT if source.is_test else Severity.MINOR if is_optional else Severity.MAJOR,
                f"Verification is switched off with `{setting}`",
                detail="Anyone on the network path can pose as the other side.",
                fix=SECURITY_RULES["S501"].fix,
                category=SECURITY,
            )
