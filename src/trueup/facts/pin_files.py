"""Which files name a project's dependencies, tools and their versions. Only the path is asked."""

import re

from trueup.facts.foreign import is_foreign

_DECLARATION = re.compile(
    r"package\.json|pyproject\.toml|Pipfile|setup\.(?:py|cfg)|.*requirements.*\.txt|go\.mod"
    r"|Cargo\.toml|composer\.json|Gemfile|.*\.gemspec|pom\.xml|build\.gradle(?:\.kts)?|.*\.[cf]sproj"
    r"|pnpm-workspace\.yaml|libs\.versions\.toml|Directory\..*\.props"
    r"|\.nvmrc|\.[a-z]+-versions?|\.?mise\.toml|rust-toolchain(?:\.toml)?|global\.json"
    r"|(?:.*\.)?(?:Docker|Container)file(?:\..*)?"
)


def is_pin_file(path: str) -> bool:
    return bool(_DECLARATION.fullmatch(path.rpartition("/")[2])) and not is_foreign(path)


def is_lockfile(path: str) -> bool:
    return path.endswith((".lock", ".lockb", "-lock.json", "-lock.yaml", "-shrinkwrap.json"))
