"""Where the cache keeps full clones. A hook looks here, and only `services` fetches.

A URL has a shelf with one bare repository, and a work tree for each commit in use. A work tree
never changes once it is ready, so runs that share the cache can't disturb each other.
"""

import glob
import os
import re

from trueup.repo.cache import cache_folder
from trueup.repo.git import encode

# Folders of the cache: for the repositories of a fleet, and for the hosts that members name.
FLEET, HOSTS = "fleet", "hosts"


def clones_folder() -> str:
    return os.path.realpath(os.path.join(cache_folder(), "clones"))


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/@\s]*@", "", text)


def shelf_of(root: str, kind: str, url: str) -> str:
    from hashlib import sha256

    return os.path.join(root, kind, sha256(encode(_plain(url))).hexdigest()[:24])


def folder_name(url: str) -> str:
    """What `git clone` would call it."""
    return re.sub(r"[^\w.+-]", "_", re.split(r"[/:]", _plain(url))[-1]).lstrip(".") or "clone"


def ready_mark(work_tree: str, commit: str) -> str:
    """An empty file beside a work tree, which is written last."""
    return os.path.join(os.path.dirname(work_tree), commit)


def find_work_tree(shelf: str, url: str, commit: str) -> str | None:
    marks = sorted(glob.glob(f"*/{commit}", root_dir=shelf))
    folders = (os.path.join(shelf, os.path.dirname(mark), folder_name(url)) for mark in marks)
    return next(filter(os.path.isdir, folders), None)


def _plain(url: str) -> str:
    return without_credentials(url).rstrip("/").removesuffix(".git")
