"""Which files name a project's dependencies, tools and their versions. Only the path is asked."""

import re
from functools import lru_cache

from trueup.facts.foreign import is_foreign
from trueup.repo.tree import Tree, once_per_tree

_DECLARATION = re.compile(
    r"package\.json|pyproject\.toml|Pipfile|setup\.(?:py|cfg)|.*requirements.*\.txt|go\.mod"
    r"|Cargo\.toml|composer\.json|Gemfile|.*\.gemspec|pom\.xml|build\.gradle(?:\.kts)?|.*\.[cf]sproj"
    r"|pnpm-workspace\.yaml|libs\.versions\.toml|Directory\..*\.props"
    r"|\.nvmrc|\.[a-z]+-versions?|\.?mise\.toml|rust-toolchain(?:\.toml)?|global\.json"
    r"|(?:.*\.)?(?:Docker|Container)file(?:\..*)?"
)


_is_pin_name = lru_cache(maxsize=50_000)(_DECLARATION.fullmatch)


def is_pin_file(path: str) -> bool:
    return bool(_is_pin_name(path.rpartition("/")[2])) and not is_foreign(path)


@once_per_tree
def pin_files_of(tree: Tree) -> list[str]:
    return list(filter(is_pin_file, tree.paths))


def is_lockfile(path: str) -> bool:
    return path.endswith((".lock", ".lockb", "-lock.json", "-lock.yaml", "-shrinkwrap.json"))
