"""Writing a path's new place the way the file wrote its old one."""

import posixpath
import unicodedata

from trueup.repo.history import Removal
from trueup.repo.tree import Tree, ancestors


def respell(written: str, old: str, new: str) -> str:
    """`written` named the repository's path `old`. Name `new` from the same starting point."""
    spelled = written.replace("\\", "/")
    inner = posixpath.normpath(spelled.lstrip("/"))
    base = old[: -len(inner)] if old == inner or old.endswith("/" + inner) else None
    if base is None or not new.startswith(base):
        return _keep_style(written, new, keep_start=not base)
    return _keep_style(written, new[len(base) :], keep_start=True)


def respell_from(written: str, base: str, new: str) -> str:
    """The same where the starting point is fixed, as it is for a link."""
    return _keep_style(written, posixpath.relpath(f"/{new}", f"/{base}"), keep_start=True)


def _keep_style(written: str, path: str, keep_start: bool) -> str:
    spelled = written.replace("\\", "/")
    start = next((each for each in ("./", "/") if spelled.startswith(each)), "")
    start = start if keep_start and not path.startswith("../") else ""
    styled = start + path + "/" * spelled.endswith("/")
    return styled.replace("/", "\\") if "\\" in written and "/" not in written else styled


def moved_folder(folder: str, removal: Removal) -> str | None:
    """Where `folder` went, going by the move of itself or of a path in it."""
    inner, new = removal.path[len(folder) :], removal.successor
    return new.removesuffix(inner) if new and new.endswith(inner) else None


def through_link(tree: Tree, places: list[str], removal: Removal) -> tuple[str, str | None]:
    """A removed path and its successor, as seen through the linked folder that the text used."""
    old, new = removal.path, removal.successor
    if places[0].startswith(f"{old}/"):  # The link itself is what went.
        return places[0], new
    seen = next((place for place in places if tree.resolve(place) == old), old)
    link = next((folder for folder in ancestors(seen) if tree.is_link(folder)), None)
    if link and new and new.startswith(f"{(target := tree.resolve(link))}/"):
        new = link + new.removeprefix(f"{target}")
    return seen, new


def real_case(tree: Tree, path: str) -> str | None:
    """The one existing path that differs from `path` only in letter case."""
    namesakes, size = tree.named(posixpath.basename(path), any_case=True), len(path)
    matches = [each for each in namesakes if len(each) == size and each.lower() == path.lower()]
    return matches[0] if len(matches) == 1 else None


def exists_in_any_form(tree: Tree, path: str) -> bool:
    """Accents may be stored apart from their letters, as macOS does."""
    if path.isascii():
        return tree.exists(path)
    return any(tree.exists(unicodedata.normalize(form, path)) for form in ("NFC", "NFD"))
