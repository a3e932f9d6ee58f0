"""Signing keys that are written out. They have no shape of their own, so their name tells."""

import re
import string
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from trueup.facts.environment import is_env_file, is_template
from trueup.facts.file_kinds import by_language
from trueup.facts.secrets.tokens import PATTERNS, Hit
from trueup.text.code import Code
from trueup.text.word_lists import matches_any_glob

_SIGNING = PATTERNS["signing"]
_FOR_DEVELOPMENT = "it seems to be for development or tests"
_NAME_CHARACTERS = f"{string.ascii_letters}{string.digits}_.-"
_NAME = re.compile(r"[\w.-]{1,160}")
_LITERAL = r"""(?: \[\]byte\( | (?:Buffer\.|String::)from\( | Field\((?:default=)? | SecretStr\(
        | new\ TextEncoder\(\)\.encode\( | z\.string\(\)(?:\.\w+\(\d*\)){0,5}\.default\( | [bru@] )?
    (?P<quote>"{3}|'{3}|["'`]) (?P<value>(?:(?!(?P=quote)).){1,2000}) (?P=quote)"""
_ASSIGNED = re.compile(
    r"""["'\]]{0,2}
    (?: \s*:\s*&?[\w\[\]|' ]{1,30}?\s*= | \ string\ = | \s*(?: := | => | = | : ) ) \s*\(?\s*"""
    + _LITERAL
    # The literal is not the start of a longer expression.
    + r"(?![ \t]*(?: [+%*\[] | \.(?!encode|getBytes|to_|into|as_) | if\b | in\b ))",
    re.VERBOSE,
)
_OR_ELSE = r"""["'\])]{0,2} \s* (?: ,\s*(?:(?:\w+=\w+,\s*)?default\s*=\s*)?
    | \|\| | \?\? | \?: | \?\s*[\w.]{1,80}\s*: | or\b | \{ | \.unwrap_or(?:_else)?\((?:\|_\|)?
    | (?:env-?)?[dD]efault: ) \s*"""
_FALLBACK = re.compile(_OR_ELSE + _LITERAL, re.VERBOSE)
# The setting has the telling name, and the variable that it falls back from has another.
_ASSIGNED_FALLBACK = re.compile(
    r"""["'\]]{0,2} (?:\s*:\s*\w+)? \s*[=:]\s* [\w.]{0,20}(?:env|ENV|environ)\b[\w.]{0,20}?
    (?: [(\[]\s*["']\w+ | \.[A-Z_]+ ) (?![\w(])"""
    + _OR_ELSE
    + _LITERAL,
    re.VERBOSE,
)
# What comes before a name whose value is the next argument, or what `||` and the like give.
_READS_VARIABLE = re.compile(
    r"""(?ix) (?: env\w*(?:[.:]+\w+)? | config(?:\w*\.get\w*(?:<\w+>)?)? | getOrDefault | setDefault
    | define ) \s* (?: [(\[]\s*["'] | :" | \. )? \Z | \bset\ :\Z"""
)
_DEFAULT_IN_BRACES = re.compile(r"""(?::-?)(?P<value>[^\s${}?"'][^${}\n]*)\}""")
_SETTING = re.compile(
    r"""["']?[ \t]*[=:][ \t]*["']?
    (?P<value> (?<=["'])[^"'\n]+ | [^\s"'\#](?: \S | [ \t]++(?=[^\#\s]) ){0,2000} )""",
    re.VERBOSE,
)
_REFERENCE = re.compile(
    r"""^[$@!*&|>{\[~]|\$\{|#\{|\{\{|<%|%env|%\(|ENC[(\[]|^\w+://|^\.*/|^classpath:|\.(?:pem|key|txt|json)$"""
)
_VARIABLE_NAME = re.compile(r"[A-Z]+\d{0,2}(?:_[A-Z]+\d{0,2})+")
_WORDS = re.compile(r"(?:[A-Z][a-z]{2,})+|(?i:[a-z]+(?:[-_][a-z]+)+\d*|\w*(?:password|secret)\w*)")
_IF_DEBUG = re.compile(
    r"""(?x) if\ (?: (?:\w+\.)?(?:DEBUG|TESTING|debug|testing)
    | .*==\ ["'](?:test|testing|dev|development|local)["']\)? ) (?: : | \ \{ ) \n.*\Z"""
)
_SECTION = re.compile(r"(?m)^(?:class (\w+)|\[(.+)\]|(\w+):[ \t]*$|def (\w+))")


def find_signing_keys(code: Code, language: str | None) -> Iterator[Hit]:
    is_env = is_env_file(code.path)
    is_read = code.grammar or is_env or matches_any_glob(code.path, _SIGNING["settings_files"])
    if not is_read or matches_any_glob(f"/{code.path}", _SIGNING["translations"]):
        return
    for start, name in _names(code.text, _SIGNING["needles"] + ([] if code.grammar else ["key"])):
        match, is_fallback = _value_after(code, start, name)
        if match and _is_signing_key(code, start, name, is_env):
            # Spring's `${name:fallback}` and Go's struct tags are live inside a string.
            quoted = code.text.endswith(("${", 'env:"'), 0, start)
            if code.is_live(start, match.end(), quoted=quoted):
                subject = name.rpartition(".")[2] if code.grammar else name
                yield from _judged(code, subject, match, is_fallback)
    yield from _from_calls(code, language)


def _from_calls(code: Code, language: str | None) -> Iterator[Hit]:
    """Literals that a signing function is given, whatever they are called."""
    for call in code.matches(by_language(PATTERNS["signing_calls"], language) or ()):
        yield Hit(code.span(call, 1), "signing key", call[1], True, _doubt(code, call.start()))
    for call in code.matches(by_language(PATTERNS["signing_constants"], language) or ()):
        declaration = rf"(?m)\b(?:const|final \w+|var|let|static|^)\s*(?:string )?{call[1]}\b"
        declared = re.search(declaration, code.text)
        if declared and (match := _ASSIGNED.match(code.text, declared.end())):
            yield from _judged(code, call[1], match, is_fallback=False)


def _names(text: str, needles: list[str]) -> Iterator[tuple[int, str]]:
    """Each dotted name that holds one of the needles, with its offset."""
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    starts = set()
    for needle in (each for each in needles if each in lower):
        for found in re.finditer(needle, lower):
            before = text[max(found.start() - 80, 0) : found.start()]
            starts.add(found.start() - len(before) + len(before.rstrip(_NAME_CHARACTERS)))
    return ((start, name[0]) for start in sorted(starts) if (name := _NAME.match(text, start)))


def _value_after(code: Code, start: int, name: str) -> tuple[re.Match[str] | None, bool]:
    """The literal that a name is given, and whether it is the fallback of a variable."""
    text, end = code.text, start + len(name)
    if text.endswith("${", 0, start) and not code.path.endswith((".js", ".ts")):
        return _DEFAULT_IN_BRACES.match(text, end), True
    if not code.grammar:
        return _SETTING.match(text, end), False
    reader = text[max(start - 40, 0) : start] + name.rpartition(".")[0]
    if _READS_VARIABLE.search(reader) and (match := _FALLBACK.match(text, end)):
        return match, True
    if match := _ASSIGNED_FALLBACK.match(text, end):
        return match, True
    # In `ready ? secret : "none"` the colon gives the name no value.
    is_branch = text[max(start - 3, 0) : start].strip(" \"'").endswith("?")
    return None if is_branch else _ASSIGNED.match(text, end), False


def _is_signing_key(code: Code, start: int, name: str, is_env: bool) -> bool:
    own = name.rpartition(".")[2]
    whole, last = (re.sub(r"[^a-z]", "", each.lower()) for each in (name, own))
    if any(matches_any_glob(word, _SIGNING["about_a_key"]) for word in _words(own)):
        return False
    if re.search(_SIGNING["certain"], whole) or re.search(_SIGNING["certain"], last):
        return not re.search("test|mock|fake|dummy|example|sample|publicsign", whole)
    if is_env:
        return bool(re.search(_SIGNING["in_env_files"], whole))
    if not re.search(_SIGNING["doubtful"], last):
        return False
    if (
        last == "secretkey"
        and (own == "SECRET_KEY" or own != name)
        and code.grammar in ("python", "ruby", None)
    ):
        return True
    if not code.grammar:
        # A session's `key` is the name of its cookie.
        parents = "(?i)jwt" if last == "key" else "(?i)jwt|session"
        return bool(re.search(parents, _parent_key(code.text, start)))
    # A constant is judged by its whole file, and an option by the call that it is in.
    is_constant = last == "secretkey" or own == "SECRET"
    nearby = code.text if is_constant else code.text[max(start - 200, 0) : start]
    is_config = is_constant and "config" in code.path.lower() and last == "secret"
    return (
        is_config
        or bool(re.search(_SIGNING["context"], nearby))
        or (code.grammar == "python" and own == "secret_key" and "BaseSettings" in code.text)
    )


def _parent_key(text: str, start: int) -> str:
    """The nearest line above that is indented less."""
    *above, line = text[max(start - 2000, 0) : start].split("\n")
    depth = len(line) - len(line.lstrip())
    outer = (
        each for each in reversed(above) if each.strip() and len(each) - len(each.lstrip()) < depth
    )
    return next(outer, "")


def _judged(code: Code, name: str, match: re.Match[str], is_fallback: bool) -> Iterator[Hit]:
    value, letters = match["value"], _letters(match["value"])
    is_own_name = not is_fallback and _repeats_its_name(value, name)
    is_placeholder = re.search(_SIGNING["placeholder"], value) and "django-insecure" not in value
    is_chosen = is_fallback and is_placeholder and _VARIABLE_NAME.fullmatch(value)
    if is_own_name or (_stands_for_a_key(match) and not is_chosen):
        return
    if is_env_file(code.path) and re.search(_SIGNING["instruction"], value):
        return
    if is_template(code.path) and not _looks_random(value):
        return
    doubt = _FOR_DEVELOPMENT if letters.startswith("test") else _doubt(code, match.start())
    # A placeholder to fall back on is the key wherever the variable is forgotten.
    if is_placeholder and not is_fallback:
        if not code.grammar:
            return
        doubt = doubt if letters.startswith("secret") else "it looks like a placeholder"
    if re.search(_SIGNING["name_or_message"], value[:200]) and not is_placeholder:
        doubt = doubt or "it reads like a name or a message"
    yield Hit(code.span(match, "value"), name, value, True, doubt)


def _repeats_its_name(value: str, name: str) -> bool:
    """A constant that names where a key is kept, as in `CONF_API_SECRET = "api_secret"`."""
    letters, words = _letters(value), [word.lower() for word in _words(name)]
    if letters == "secret" or not _letters(name).endswith(letters):
        return False
    # `JWT_SECRET_KEY = "secret_key"` is a weak key: the name's start says what it is for.
    is_marked = words[0] in _SIGNING["slot_prefixes"].split()
    return letters == _letters(name) or is_marked or len(_words(value)) > 2


def _stands_for_a_key(match: re.Match[str]) -> bool:
    """Whether the literal is a reference, a name or a label, and not the key itself."""
    value, letters = match["value"], _letters(match["value"])
    if re.search(_SIGNING["never_a_key"], value):
        return True
    is_reference = _REFERENCE.search(value[:200]) and not _looks_random(value)
    is_name = re.fullmatch(_SIGNING["slot_name"], letters[:60])
    # Such as `jwtSecret: "The key that signs tokens"`.
    is_sentence = value[0].isupper() and " " in value and not value.isupper()
    is_label = is_sentence and re.match(r"""["']?: +["'`]""", match[0])
    return bool(
        not letters or is_reference or is_name or is_label or _VARIABLE_NAME.fullmatch(value)
    )


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _words(name: str) -> list[str]:
    return re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)


def _looks_random(value: str) -> bool:
    return (
        len(set(value)) >= 15 and bool(re.search(r"\d", value)) and not re.search(r"[\s{}/]", value)
    )


def _doubt(code: Code, offset: int) -> str | None:
    """Why a key here would not reach production."""
    starts, names = _sections(code)
    section = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", names[bisect_right(starts, offset)])
    # Java's folders spell a package, which is often `example` or `demo`.
    place = "/".join(code.path.split("/")[-2:]) if code.grammar not in ("java", "kotlin") else ""
    is_debug = _IF_DEBUG.search(code.text, max(offset - 200, 0), offset)
    is_named = re.search(_SIGNING["development"], f"{place} {section}")
    return _FOR_DEVELOPMENT if is_debug or is_named or is_template(code.path) else None


@lru_cache(maxsize=1)
def _sections(code: Code) -> tuple[list[int], list[str]]:
    """Where each class, function or table starts, and the names before and after those places."""
    found = list(_SECTION.finditer(code.text))
    return [each.start() for each in found], ["", *("".join(each.groups("")) for each in found)]


def find_passwords(code: Code) -> Iterator[Hit]:
    """Values in a tracked env file that are named like credentials and don't look like samples."""
    for match in re.finditer(
        r"""(?m)^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*["']?([^\s"']{12,})""", code.text
    ):
        name, value = match.groups()
        is_sample = re.search(_SIGNING["placeholder"], value) or _REFERENCE.search(value)
        is_wordy = len(set(value)) < 5 or _WORDS.fullmatch(value[:200])
        if re.search(PATTERNS["credentials"], name) and not (
            is_sample or is_wordy or "PUBLI" in name
        ):
            yield Hit(code.span(match, 2), name, value, doubt="only its name says so")
