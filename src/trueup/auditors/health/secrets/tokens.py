"""Providers' tokens and private keys, by Kingfisher's rules. Nothing is validated or sent."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from trueup.auditors.health.files import Files
from trueup.auditors.health.secrets.hit import Hit
from trueup.auditors.health.tables import is_among, table

if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{40}")


@cache
def _scanner() -> Scanner:
    from kingfisher_sdk import Scanner

    return Scanner()


def find_tokens(files: Files, path: str) -> Iterator[Hit]:
    from kingfisher_sdk import ScanInput

    text = files.text(path)
    data = text.encode()
    # The path only lets rules such as NuGet's apply. It is never opened.
    found = (
        _scanner().scan_input(ScanInput(path=path.rpartition("/")[2], data=data)) if data else []
    )
    providers = {_name(each).partition("-")[0] for each in found if each.visible}
    known = table("secrets")["scanner"]
    taken: set[tuple[int, int]] = set()
    byte, offset = 0, 0
    for each in sorted(found, key=lambda each: (each.location["start_offset"], each.rule_id)):
        name, first, last = _name(each), each.location["start_offset"], each.location["end_offset"]
        is_part = is_among(name, known["secret_parts"]) and name.partition("-")[0] in providers
        if (first, last) in taken or not (each.visible or is_part):
            continue
        taken.add((first, last))
        byte, offset = first, offset + len(data[byte:first].decode(errors="ignore"))
        end = offset + len(data[first:last].decode(errors="ignore"))
        if not _is_sample(name, each.secret, text[max(offset - 100, 0) : end + 200]):
            doubt = "it need not be a credential" if is_among(name, known["generic"]) else None
            yield Hit(files.span(path, offset, end), name, each.secret, doubt=doubt)


def _name(finding: Finding) -> str:
    """Such as "github-pat", without the catalog's name and the rule's revision."""
    return finding.rule_id.split(".")[1].removeprefix("secrets/")


def _is_sample(name: str, secret: str, surroundings: str) -> bool:
    known = table("secrets")["scanner"]
    if name == "private-key":
        return not _KEY_MATERIAL.search(secret)
    if "uri" in name or "connection-string" in name:
        urls = re.findall(r"""\w+://[^\s"'`]+""", surroundings)
        if any(
            re.search(known["harmless_url"], url) for url in urls if secret in url or url in secret
        ):
            return True
    return bool(re.search(known["sample_value"], secret))
