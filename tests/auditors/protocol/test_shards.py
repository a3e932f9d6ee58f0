"""Shards, and `trueup merge`."""

import json
import shutil

import pytest

from tests.auditors.protocol.workspace import (
    DATA,
    FILE,
    HOST,
    REGISTRY,
    SHOP,
    WEB,
)
from tests.support import trueup
from trueup.report import FORMATS


@pytest.fixture
def shards(acme, tmp_path):
    acme.edit(HOST, "None.", "- Acme.Shop: C2\n- Acme.Data: P1", REGISTRY)
    acme.edit(HOST, "maintain rule 3", "maintain rule 18")
    acme.edit(SHOP, "../Acme.Web", "../Gone")
    acme.write(WEB, acme.text(WEB).replace("lossy", "short").replace("\n", "\r\n").encode("utf-16"))
    acme.write(DATA, acme.text(DATA) + "```\n")
    acme["Acme.Admin"].write({FILE: None})
    acme["Acme.New"].write({FILE: "New.\n"})
    shutil.rmtree(acme.path / "Acme.Docs")
    files = [tmp_path / f"shards/{index}.json" for index in range(1, 5)]
    files[0].parent.mkdir()
    for index, file in enumerate(files, 1):
        acme.run("--shard", f"{index}/4", "--format", "json", "--output", file)
    return files


def test_merged_shards_equal_the_whole_report_in_every_format(acme, shards):
    assert [len(json.loads(file.read_text())["matrix"]) for file in shards] == [2, 2, 2, 2]
    for name in FORMATS:
        whole = acme.run("--format", name)
        assert whole.status == 1
        assert trueup("merge", *reversed(shards), "--format", name) == whole


def test_merge_takes_a_folder_and_the_flags_that_choose_findings(acme, shards):
    flags = ("--select", "P7", "--format", "patch")
    assert trueup("merge", shards[0].parent, *flags).out == acme.run(*flags).out
    assert trueup("merge", *shards, "--fail-on", "never").status == 0


def test_merge_refuses_an_incomplete_or_mixed_set(acme, shards, tmp_path):
    def refusal(*files):
        result = trueup("merge", *files)
        assert (result.status, result.out) == (2, "")
        return result.err

    other, text = tmp_path / "other.json", shards[3].read_text()
    assert "missing shard 2/4, 4/4" in refusal(shards[0], shards[2])
    assert "are both shard 1/4" in refusal(*shards, shards[0])
    for damaged, cause in (
        (text[:200], "not a JSON report"),
        (text.replace('"format_version": 1', '"format_version": 2'), "can't read its format"),
        (text.replace('"span"', '"spam"'), "a damaged report"),
        (acme.run("--format", "json").out, "not the report of a shard"),
        (acme.run("--shard", "4/5", "--format", "json").out, "different runs"),
        (acme.run("--shard", "4/4", "--ignore", "P1", "--format", "json").out, "different runs"),
    ):
        other.write_text(damaged)
        assert cause in refusal(*shards[:3], other)


def test_more_shards_than_repositories_merge_too(fleet, tmp_path):
    for index in range(1, 6):
        fleet.run(
            "--shard", f"{index}/5", "--format", "json", "--output", tmp_path / f"{index}.json"
        )
    assert trueup("merge", *tmp_path.glob("*.json")) == fleet.run()


@pytest.mark.parametrize("shard", ["0/4", "5/4", "1", "a/b", "1/0"])
def test_a_shard_that_cannot_be_is_refused(acme, shard):
    result = acme.run("--shard", shard)
    assert result.status == 2
    assert "such as 2/4" in result.err
