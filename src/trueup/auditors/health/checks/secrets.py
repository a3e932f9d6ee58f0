"""Credentials and signing keys in the repository."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from trueup.auditors.health.checks import env_template
from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.stack import Stack
from trueup.auditors.health.verdict import Evidence, Verdict
from trueup.facts.file_kinds import Role, is_binary
from trueup.facts.secrets.scan import find_named_secrets, worth_reporting
from trueup.facts.secrets.tokens import PATTERNS, Hit, Sweep, find_tokens
from trueup.model import Finding, Problem, Severity, rule
from trueup.model.phrases import listed
from trueup.repo.git_trees import WorkTree
from trueup.text.code import TEST_MODULE, Code

# Why a match in a file of this role only warns.
_DOUBTS = {
    Role.VENDORED: "it is in vendored code",
    Role.FIXTURE: "it is in a fixture",
    Role.EXAMPLE: "it is in an example",
    Role.TEST: "it is in a test",
    Role.DOCUMENTATION: "it is in documentation",
    Role.CI: "it is in the CI set-up",
}
# Made-up keys are the rule in these, so only a provider's token is worth a word.
_FULL_OF_SAMPLES = (Role.VENDORED, Role.FIXTURE, Role.TEST)
_BUNDLE_SIZE = 20_000


@dataclass(frozen=True)
class SecretFinding(Finding):
    """Carries the value to the audit of the base, so that a replaced secret counts as new."""

    value: str = field(default="", repr=False, compare=False)


@rule("health/secret", Severity.BLOCKING, sensitive=True, security_score=9.0)
def secret(hit: Hit) -> Iterator[Problem]:
    """A provider's token or a private key is in the repository. This costs 20 points.

    Revoke it first: taking it out of the file leaves it in the history. Then read it from the
    environment. A `gitleaks:allow` comment on its line says that it is no secret.
    """
    message = f"a credential (`{hit.subject}`) is written here; revoke it and take it out"
    yield Problem(hit.span, hit.subject, message)


@rule("health/literal-signing-key", Severity.IMPORTANT, sensitive=True, security_score=8.0)
def literal_signing_key(hit: Hit) -> Iterator[Problem]:
    """A key that signs sessions or tokens is a literal. This costs 20 points.

    Anyone who can read the repository can forge them. A literal to fall back on counts too, as it
    becomes the key wherever the variable is forgotten.
    """
    name = f"`{hit.subject}`" if " " not in hit.subject else "this"
    message = f"{name} is a literal signing key; read it from the environment alone"
    yield Problem(hit.span, hit.subject, message)


@rule("health/possible-secret", Severity.MINOR, sensitive=True, security_score=3.0)
def possible_secret(hit: Hit) -> Iterator[Problem]:
    """Something looks like a secret, but may well be a sample. This costs no points.

    These are generic shapes, such as a URL with a password or a JWT, and matches in documentation,
    tests, fixtures, CI files and settings for development.
    """
    yield Problem(hit.span, hit.subject, f"`{hit.subject}` may be a secret, though {hit.doubt}")


RULES = (secret.rule, literal_signing_key.rule, possible_secret.rule, *env_template.RULES)


def _is_scanned(codebase: Codebase, path: str) -> bool:
    return not (is_binary(path) or codebase.kinds.is_left_out(path))


def start_sweep(codebase: Codebase) -> Sweep:
    """Begin the scan of a whole tree, which goes on beside the other checks."""
    return Sweep(codebase.files, (p for p in codebase.tree.paths if _is_scanned(codebase, p)))


def _hits(codebase: Codebase, path: str, may_hold_token: bool = True) -> list[Hit]:
    role = codebase.role(path)
    if not _is_scanned(codebase, path) or (role in _FULL_OF_SAMPLES and not may_hold_token):
        return []
    code = codebase.code(path)
    found = list(find_tokens(code)) if may_hold_token else []
    # A small built file is the project's own module, whose source git may well ignore.
    is_bundle = role is Role.BUILT and len(code.text) > _BUNDLE_SIZE
    if role in _FULL_OF_SAMPLES or is_bundle:
        found = [hit for hit in found if not hit.doubt]
    elif role is not Role.GENERATED:
        found += find_named_secrets(code)
    return list(_settled(code, role, found)) if found else []


def _settled(code: Code, role: Role, found: list[Hit]) -> Iterator[Hit]:
    """The hits, with the doubt that their place gives them."""
    module = TEST_MODULE.search(code.text) if code.grammar == "rust" else None
    tests_from = code.span(module).line if module else code.text.count("\n") + 1
    if role not in _DOUBTS and re.search(PATTERNS["test_support"], code.path):
        tests_from = 0
    for hit in worth_reporting(code, found):
        place = Role.TEST if hit.span.line > tests_from else role
        yield replace(hit, doubt=_DOUBTS.get(place) or hit.doubt)


def _findings(hits: Iterable[Hit]) -> Iterator[Finding]:
    for hit in hits:
        check = (
            possible_secret if hit.doubt else literal_signing_key if hit.is_signing_key else secret
        )
        yield from (SecretFinding(**vars(finding), value=hit.value) for finding in check(hit))


def _scan(
    codebase: Codebase, paths: Collection[str], suspects: Collection[str] | None = None
) -> list[Hit]:
    hits = [
        hit for path in paths for hit in _hits(codebase, path, suspects is None or path in suspects)
    ]
    if unread := sorted(codebase.files.unread.keys() & paths):
        cause = codebase.files.unread[unread[0]]
        codebase.context.note(f"Not scanned for secrets: {listed(unread)} ({cause}).")
    return hits


def review(codebase: Codebase, paths: Collection[str]) -> Iterator[Finding]:
    context = codebase.context
    hits = _scan(codebase, sorted(paths))
    if context.suspects is not None:
        in_head = {each.value for each in context.suspects if isinstance(each, SecretFinding)}
        hits = [hit for hit in hits if hit.value in in_head]
    elif context.change and not all(hit.doubt for hit in hits):
        hits = list(_with_moves(codebase, hits))
    unlisted = list(env_template.unlisted_variable(codebase, sorted(paths)))
    yield from (*_findings(hits), *unlisted, *_in_templates(codebase, unlisted, paths))


def _with_moves(codebase: Codebase, hits: list[Hit]) -> Iterator[Hit]:
    """A secret that the change only moved from another file is old debt, and only warns."""
    change = codebase.context.change
    assert change
    base = Codebase(codebase.context, change.base)
    values = {hit.value for hit in hits}
    holders = (p for p in sorted(change.paths) if any(v in base.files.text(p) for v in values))
    homes: dict[str, set[str]] = {}
    for old in (hit for path in holders for hit in _hits(base, path) if not hit.doubt):
        homes.setdefault(old.value, set()).add(change.new_path(old.span.path))
    for hit in hits:
        places = homes.get(hit.value, set())
        is_moved = places and hit.span.path not in places and not hit.doubt
        yield replace(hit, doubt=f"it was in `{min(places)}` before") if is_moved else hit


def _in_templates(
    codebase: Codebase, findings: Iterable[Finding], scanned: Collection[str]
) -> Iterator[Finding]:
    """The secrets of templates that a patch quotes, so that the engine knows what to hide."""
    edited = {edit.span.path for each in findings if each.fix for edit in each.fix.edits}
    return _findings(_scan(codebase, sorted(edited - set(scanned))))


def judge(codebase: Codebase, stack: Stack) -> Verdict:
    tree = codebase.tree
    hits = _scan(codebase, tree.paths, codebase.remembered(start_sweep).suspects())
    untracked = set(tree.untracked) if isinstance(tree, WorkTree) else set()
    doubt = "git doesn't track this file yet"
    hits = [replace(h, doubt=h.doubt or doubt) if h.span.path in untracked else h for h in hits]
    template = env_template.judge(codebase, stack, {hit.span.path for hit in hits} | untracked)
    exposed = list(_findings(hit for hit in hits if not hit.doubt))
    clean = [] if exposed else [Evidence("no provider's token, private key or literal signing key")]
    return Verdict(
        template.status,
        [*clean, *template.evidence],
        [*exposed, *template.faults],
        [
            *_findings(hit for hit in hits if hit.doubt),
            *env_template.unlisted_variable(codebase, tree.paths),
        ],
    )
