"""What can be told without the scanner, which takes half a second to start."""

import os
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec

_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=-]{16,}")
_BEFORE_A_MARK = re.compile(r"(?<![\w+/=-])([\w+/=-]{16,}+)(?:[^\w\s\"'`.:@]|[.:](?!\w))", re.ASCII)
_SYLLABLES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
# Twelve letters and digits with no break, or more letters than any word has.
_UNBROKEN = re.compile(r"(?=[A-Za-z]{0,15}[0-9])[A-Za-z0-9]{12}|[a-z]{21}|[A-Z]{16}")
# What the scanner can find, besides random words. It is looked for in lower case.
_FOR_THE_SCANNER = re.compile(
    r"""(?:passw|pwd|secret|token|key|credential|auth|bearer)\w{0,40}["']?\s*[:= ]\s*["']?
      (?=[\w+/.=-]{0,80}\d) [\w+/.=-]{8}
    | ://[^/\s:]*:[^/\s]+@ | private\ key- | curl\b.*\s(?:-u|--user)\b | password[=:>]""",
    re.VERBOSE,
)
# What gives away a secret that is short, or made of words. It is looked for in lower case.
_SIGN = re.compile(
    r"""(?:passw|pass\b|pwd|passphrase|secret|token|key|credential|auth)\w{0,40}["'\])]{0,2}\s*
      (?: [:=,(|?{] | != | or\s*\w?["'] | \.unwrap_or | string\ = | (?:env-?)?default: )
    | ://[^/\s:]*:[^/\s]+@ | @tcp\( | private\ key | bearer\s | curl\b.*\s(?:-u|--user)\b
    | jwt | signedstring | signwith | hmac | cookie(?:parser|store)""",
    re.VERBOSE,
)


def long_words(text: str) -> list[str]:
    return _LONG_WORD.findall(text)


def random_words(text: str) -> Iterator[str]:
    return filter(looks_random, (match[0] for match in _LONG_WORD.finditer(text)))


def looks_random(word: str) -> bool:
    """Whether a long word doesn't read like a name or a path."""
    return (
        bool(_UNBROKEN.search(word)) or _is_choppy(word, 2.7) or any(map(_is_odd, word.split("/")))
    )


def set_apart(text: str) -> str:
    """With a space for the mark after each random word. The scanner knows few such endings."""
    return _BEFORE_A_MARK.sub(lambda m: f"{m[1]} " if looks_random(m[1]) else m[0], text)


def _is_odd(segment: str) -> bool:
    has_both_cases = segment not in (segment.lower(), segment.upper())
    return len(segment) >= 16 and has_both_cases and _is_choppy(segment, 4)


def _is_choppy(word: str, least: float) -> bool:
    """Whether it changes between cases and digits sooner than every `least` characters."""
    sizes = list(map(len, _SYLLABLES.findall(word)))
    return sum(sizes) < least * len(sizes)


def needs_scanner(text: str) -> bool:
    return bool(_FOR_THE_SCANNER.search(text.lower())) or any(random_words(text))


@cache
def scanner_build() -> str:
    """Changes when another scanner is installed. Asking for its version would take far longer."""
    spec = find_spec("kingfisher_sdk")
    return f"{spec.origin} {os.stat(spec.origin).st_mtime_ns}" if spec and spec.origin else ""


def may_hold_secret(text: str) -> bool:
    return bool(_SIGN.search(text.lower())) or needs_scanner(text)
