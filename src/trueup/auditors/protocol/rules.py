"""The rules that hold under any pack, and a pack's invariants as rules."""

from __future__ import annotations

import os

from trueup.model import Rule, Severity

CORE_PACK_FILE = os.path.join(os.path.dirname(__file__), "core.toml")

MISSING = Rule(
    "protocol/missing",
    Severity.IMPORTANT,
    "A registered repository, or its instruction file, is not there.",
    "Its cells read `MISSING`. An absent file, or an absent host, is important. Any other absent "
    "repository is minor, since few people check out them all, and outside `trueup protocol` it is "
    "only a note.",
)
UNREADABLE = Rule(
    "protocol/unreadable",
    Severity.BLOCKING,
    "An instruction file can't be read as text.",
    "It is a folder, binary, too large, closed to this user, or a link that leads out of its "
    "repository. Its cells read `UNREADABLE`.",
)
CORRUPT = Rule(
    "protocol/corrupt",
    Severity.BLOCKING,
    "An instruction file was left in the middle of an edit.",
    "It has conflict markers, a code fence or a block that never closes, or a last sentence that "
    "plainly breaks off. Its cells read `CORRUPT`, as no invariant can be trusted on it.",
)
DUPLICATE_BLOCK = Rule(
    "protocol/duplicate-block",
    Severity.IMPORTANT,
    "A file has a second `@repo` block.",
    "Only the first is audited, but an agent may go by either. The same holds for any block that a "
    "pack checks.",
)
BEHIND = Rule(
    "protocol/behind",
    Severity.IMPORTANT,
    "A copy of shared text lacks the host's later changes.",
    "The host's history tells which version was copied. The patch is a three-way merge from that "
    "version, so it keeps what was edited in the copy.",
)
EDITED = Rule(
    "protocol/edited",
    Severity.IMPORTANT,
    "A copy of shared text says something that the host never said.",
    "Make the edit in the host, undo it, or declare it in the copy's file with "
    "`<!-- trueup:differs ID: the reason -->`.",
)
MISSING_COPY = Rule(
    "protocol/missing-copy",
    Severity.IMPORTANT,
    "A file lacks text that the pack says it shares with the host.",
    "The marked block, the section or the numbered rule is absent, or the block's end marker is.",
)
FIXED_RULES = (MISSING, UNREADABLE, CORRUPT, DUPLICATE_BLOCK, BEHIND, EDITED, MISSING_COPY)


def invariant_rule(name: str, summary: str, explanation: str, severity: str = "important") -> Rule:
    return Rule(f"protocol/{name}", Severity(severity), summary, explanation)


def core_rules() -> list[Rule]:
    """Read without validation, so that naming a rule doesn't cost the import of pydantic."""
    import tomli

    with open(CORE_PACK_FILE, "rb") as file:
        tables = tomli.load(file)["rules"]
    return [invariant_rule(each["id"], each["summary"], each["explanation"]) for each in tables]
