"""Writing trueup's own files into a repository, whose links must not steer the write elsewhere."""

import os

from trueup.model import TrueupError
from trueup.repo.cache import write_atomically
from trueup.repo.tree import ancestors


def check_place(root: str, path: str) -> None:
    """Refuse a path on which a link, or a file where a folder belongs, is in the way."""
    for folder in reversed(ancestors(path)[:-1]):
        full = os.path.join(root, *folder.split("/"))
        if os.path.normcase(os.path.realpath(full)) != os.path.normcase(full):
            raise TrueupError(f"can't write {path}: {folder} is a link; make it a real folder")
        if os.path.lexists(full) and not os.path.isdir(full):
            raise TrueupError(f"can't write {path}: {folder} is not a folder")


def write_own_file(root: str, path: str, text: str) -> None:
    """Replace the file whole, or leave it as it was."""
    check_place(root, path)
    full = os.path.join(root, *path.split("/"))
    try:
        os.makedirs(os.path.dirname(full), exist_ok=True)
        write_atomically(full, text.encode("utf-8", "replace"))
    except OSError as error:
        raise TrueupError(f"can't write {path}: {error.strerror}") from error
