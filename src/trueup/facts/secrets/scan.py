"""All the secrets in one file."""

from collections.abc import Iterable

from trueup.facts.environment import is_env_file
from trueup.facts.file_kinds import language_of
from trueup.facts.secrets import ALLOW_MARKERS
from trueup.facts.secrets.outgoing import LITERAL
from trueup.facts.secrets.signing import find_passwords, find_signing_keys
from trueup.facts.secrets.tokens import Hit, find_tokens
from trueup.model import Source
from trueup.text.code import Code

_LEFT_OUT = "(a line that seems to hold a secret is left out)"


def find_named_secrets(code: Code) -> list[Hit]:
    """Those that only their name or their use gives away."""
    keys = list(find_signing_keys(code, language_of(code.path)))
    return [*keys, *find_passwords(code)] if is_env_file(code.path) else keys


def secret_lines(code: Code) -> set[int]:
    """The lines that may hold a secret, whatever a comment says of them."""
    hits = [*find_tokens(code), *find_named_secrets(code)] if code.text else []
    return {line for hit in hits for line in range(hit.span.line, hit.span.end_line + 1)}


def everything_to_hide(source: Source) -> list[Hit]:
    """Every match, however doubtful, and whatever a comment says of it."""
    code = Code(source.path, source.text)
    literals = [Hit(code.span(m, 1), "literal", m[1]) for m in LITERAL.finditer(source.text)]
    named = [*find_signing_keys(code, language_of(code.path)), *find_passwords(code)]
    return [*find_tokens(code), *named, *literals]


def lines_without_secrets(text: str) -> list[str]:
    """The lines of a text, with a remark in place of each that holds a secret."""
    # As an env file, every `NAME=value` in it is looked at.
    hidden = secret_lines(Code(".env", text))
    return [_LEFT_OUT if n in hidden else line for n, line in enumerate(text.split("\n"), 1)]


def worth_reporting(code: Code, hits: Iterable[Hit]) -> list[Hit]:
    """Without the hits that a comment allows, or that overlap a surer one."""
    lines = enumerate(code.text.split("\n"), 1)
    allowed = {number for number, line in lines if any(each in line for each in ALLOW_MARKERS)}
    kept: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (hit.span.line, hit.span.column)):
        if allowed.isdisjoint((hit.span.line, hit.span.end_line)):
            last = kept[-1].span if kept else None
            if not last or (last.end_line, last.end_column) <= (hit.span.line, hit.span.column):
                kept.append(hit)
            elif kept[-1].doubt and not hit.doubt:
                kept[-1] = hit
    return kept
