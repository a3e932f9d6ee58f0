"""Rewrite the files that are made from the source. A test checks that they are current."""

import json
from pathlib import Path

from trueup.cli.rule_pages import manual
from trueup.engine.config_schema import schema
from trueup.engine.registry import all_rules

ROOT = Path(__file__).parent.parent


def generated():
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        "docs/rules.md": manual(list(all_rules().values())),
        "schemas/config.schema.json": json.dumps(dialect | schema().json_schema(), indent=2) + "\n",
    }


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).write_text(text, encoding="utf-8", newline="\n")
