"""A registry, its pack, and the two shards that release e90f650 wrote from them."""

import json
from pathlib import Path

import pytest

from tests.support import Project, trueup

STORED = Path(__file__).parent / "stored/protocol"
SHARDS = [STORED / f"shard-{index}.json" for index in (1, 2)]
SAFETY = "## Safety\n\nNever commit a recipe.\n"
# The registered `van` is not checked out.
TEXTS = {
    "bakery": f"# Bakery\n\n{SAFETY}\n## Testing\n\nRun `make test`.\n",
    "oven": "# Oven\n\nThen git push -f.\n\n## Testing\n\nRun `make test`.\n",
    "till": f"# Café till\n\n{SAFETY}\n## Testing\n\nAsk around.\n".replace("\n", "\r\n"),
}


def lay_out(folder):
    for name, text in TEXTS.items():
        Project(folder / name, git=False).write({"AGENTS.md": text.encode()})
    host = Project(folder / "bakery", git=False)
    host.write({name: (STORED / name).read_bytes() for name in ("REPOS.md", "pack.toml")})
    return host


@pytest.fixture
def host(tmp_path):
    return lay_out(tmp_path)


def test_stored_shards_merge_to_their_findings():
    result = trueup("merge", *SHARDS, "--format", "json")
    findings = json.loads(result.out)["findings"]
    assert result.status == 1
    assert [(each["repo"], each["rule"], each["known"], each["fails"]) for each in findings] == [
        ("oven", "protocol/no-force", False, True),
        ("oven", "protocol/missing-copy", False, True),
        ("till", "protocol/tests", True, False),
        ("van", "protocol/missing", False, False),
    ]


@pytest.mark.parametrize("name", ["text", "json", "patch"])
def test_the_stored_registry_and_pack_give_what_the_shards_hold(host, name):
    assert host.run("protocol", "--format", name) == trueup("merge", *SHARDS, "--format", name)


def test_a_stored_shard_merges_with_a_new_one(host, tmp_path):
    host.run("protocol", "--shard", "2/2", "--format", "json", "--output", tmp_path / "2.json")
    assert trueup("merge", SHARDS[0], tmp_path / "2.json") == host.run("protocol")
