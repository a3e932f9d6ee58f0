"""Whether a text may leave the machine. Detection only: no credential is ever tried."""

import re

from trueup.facts.secrets.quick_look import set_apart
from trueup.facts.secrets.tokens import scanner

_NAME = r"secret|passw(?:or)?d|token|(?:api|access|private|signing|secret)[_-]?key"
_LIKELY_NAME = rf"{_NAME}|passphrase|credentials?|salt|dsn|encryption[_-]?key"
# Between a name and the literal that it is given or compared with.
_GIVEN = r"""["']?\]? (?:\s*:\s*&?\w+)? \s*(?::=|=>|[=!]==?|=|:)\s*"""
# What the scanner lets pass: an AWS key's ID by itself, and a literal password or signing key.
LITERAL = re.compile(
    # Most characters start neither, and one look at them spares trying each alternative.
    rf"""(?=[apstAPST])
    (?: (?=\b(?:AKIA|ASIA)[A-Z0-9]{{16}}\b)
    | (?i:{_NAME}) {_GIVEN} b?["'`]
      (?=[^\s"'`]*\d) (?=[^\s"'`]*[A-Za-z]) (?=[^\s"'`{{}}]{{8,}}["'`]) ) ([^\s"'`{{}}]+)""",
    re.VERBOSE,
)
_LIKELY_LITERAL = rf"""(?ix) (?:{_LIKELY_NAME}) {_GIVEN} [br]?["'`] [^\s"'`{{}}$]{{4}}"""


def secret_in(text: str) -> int | None:
    """The line of the first secret."""
    forms = (each.encode("utf-8", "replace") for each in {text, set_apart(text)})
    found = [each for form in forms for each in scanner().scan(form)]
    # Low confidence marks a placeholder, such as `user:password@localhost`.
    lines = [each.location["line"] for each in found if each.visible and each.confidence != "low"]
    if literal := LITERAL.search(text):
        lines.append(text.count("\n", 0, literal.start()) + 1)
    return min(lines, default=None)


def is_unsafe_to_add(text: str) -> bool:
    """For code that nobody chose to send: a literal counts even if it looks like a plain word."""
    return bool(re.search(_LIKELY_LITERAL, text) or secret_in(text))


def may_name_secret(name: str) -> bool:
    return bool(re.search(rf"(?i){_LIKELY_NAME}|passw|key", name))
