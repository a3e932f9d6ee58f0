"""The folders that every auditor skips: other people's code, and files that are wrong on purpose.

Only the path is asked, so the answer costs a commit next to nothing.
"""

import re
from enum import StrEnum
from functools import lru_cache

from trueup.text.bundled import bundled_table

# Below these, folders spell a package's name, and say nothing of its role.
JVM_SOURCES = re.compile(r"(?:^|/)src/\w+/(?:java|kotlin|scala)/")


class Foreign(StrEnum):
    VENDORED = "vendored"
    FIXTURE = "fixture"


def is_foreign(path: str) -> bool:
    """Whether a file lies in a vendored or a fixture folder."""
    return foreign_folder(path.rpartition("/")[0]) is not None


@lru_cache(maxsize=50_000)
def foreign_folder(folder: str) -> Foreign | None:
    """What a folder is, or lies in. Vendored code may have fixtures, and is vendored first."""
    if not folder:
        return None
    if sources := JVM_SOURCES.search(folder):
        folder = folder[: sources.end()]
    patterns = bundled_table("trueup.facts", "foreign.toml")
    return next((kind for kind in Foreign if re.search(patterns[kind], f"/{folder}/")), None)
