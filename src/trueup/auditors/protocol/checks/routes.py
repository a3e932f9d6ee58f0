"""Whether a relative path leads from one repository to another."""

from __future__ import annotations

import os

from trueup.auditors.protocol.document import Document
from trueup.auditors.protocol.fleet import Member
from trueup.auditors.protocol.places import is_url, place_of, slashed
from trueup.repo.tree import join


def way_to(name: str, doc: Document) -> str:
    target = doc.fleet.find(name)
    return doc.fleet.way(doc.member, target) if target else f"../{name}"


def is_rearranged(doc: Document) -> bool:
    return bool(doc.fleet.options.workspace or doc.fleet.options.cloner)


def leads_to_dependency(name: str, path: str, doc: Document) -> bool | None:
    """None when this machine can't tell, because the dependency is not checked out."""
    fleet, member, target = doc.fleet, doc.member, doc.fleet.find(name)
    inner = join("", slashed(path))
    is_inner = not place_of(path) and inner.partition("/")[0] != ".."
    is_folder = doc.checkout.is_folder(inner) if is_inner else _is_folder(path, doc)
    if is_folder and (is_inner or not is_rearranged(doc)):
        return True
    is_as_registered = bool(target and _agrees_with_registry(member, path, target))
    if is_rearranged(doc):
        # The folders don't lie as their owners have them, so only the registry can tell.
        if target:
            return is_as_registered
        return is_folder or (False if is_inner else None)
    if fleet.context.own_command and fleet.book.registry:
        return is_as_registered and bool(fleet.options.shard)
    if target:
        return is_as_registered if target.is_here else None
    return False if is_inner or _is_folder(f"../{name}", doc) else None


def _is_folder(path: str, doc: Document) -> bool:
    if not doc.member.folder or "\0" in path:
        return False
    folder = os.path.join(doc.member.folder, slashed(path))
    return doc.fleet.may_read(folder) and os.path.isdir(folder)


def _agrees_with_registry(member: Member, path: str, target: Member) -> bool:
    assert member.place and target.place
    if member.place.joined(path).is_same(target.place):
        return True
    if member.place.space == target.place.space and not is_url(target.location):
        return False
    # A URL, or a path on another drive, says nothing of the way there. Siblings are the custom.
    if join("", slashed(path)) in (f"../{name}" for name in target.folder_names):
        return True
    reached = member.folder and os.path.realpath(os.path.join(member.folder, slashed(path)))
    return bool(reached) and reached == target.folder
