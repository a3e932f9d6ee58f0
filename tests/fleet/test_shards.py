"""A fleet's shards, `trueup merge`, and the workflow of docs/fleet.md."""

import os
import re
import shlex
import subprocess
from unittest.mock import patch

from tests.fleet.organisation import fleet
from tests.support import COMMAND, ROOT, Project, program, trueup
from trueup.report import FORMATS
from trueup.text.yaml import parse_yaml


def shards(org, folder, count, *args):
    folder.mkdir()
    for index in range(1, count + 1):
        output = "--format", "json", "--output", folder / f"{index}.json"
        org.run("--shard", f"{index}/{count}", *output, *args)
    return folder


def test_merged_shards_equal_the_whole_in_every_format(org, tmp_path):
    Project(org.path / "broken").write({"trueup.toml": "["})
    org.web.commit({"AGENTS.md": f"Café.\n\n{org.web.read('AGENTS.md')}".encode("utf-16")})
    org.docs.commit({f"src/long{n}.py": "x = 1\n" * (600 + n) for n in range(7)})
    (org.path / "notes").mkdir()
    folder = shards(org, tmp_path / "shards", 2)
    # One audit of the whole serves every format.
    with patch("trueup.fleet.writer.finish", return_value=0) as finish:
        org.run()
    report, records, _ = finish.call_args.args
    for name in FORMATS:
        with patch("trueup.fleet.run.run_fleet", return_value=(report, records)):
            whole = org.run("--format", name)
        assert trueup("merge", folder, "--format", name) == whole
    # Only the cause joins the two findings of `api`.
    assert "2 places" in trueup("merge", folder).out


def test_merge_judges_again_and_takes_an_empty_shard(org, tmp_path):
    only = "--only", "instructions"
    folder = shards(org, tmp_path / "shards", 4, *only, "--fail-on", "never")
    assert trueup("merge", folder).status == 0
    strict = "--fail-on", "important", "--format", "json"
    assert trueup("merge", folder, *strict) == org.run(*only, *strict)
    org.run("--shard", "4/4", "--format", "json", "--output", folder / "4.json")
    assert "different runs" in trueup("merge", folder).err


def test_the_workflow_gives_the_whole_report(org, tmp_path):
    page = (ROOT / "docs/fleet.md").read_text(encoding="utf-8")
    jobs = parse_yaml(re.findall(r"(?ms)^```yaml\n(.*?)^```", page)[-1]).plain()["jobs"]
    (tmp_path / "repos.txt").write_text("\n".join(p.as_uri() for p in sorted(org.path.iterdir())))

    def step(job, **variables):
        (script,) = (s["run"] for s in jobs[job]["steps"] if s.get("run", "").startswith("trueup"))
        script = script.replace("trueup fleet", "trueup fleet --offline")
        command = [program("bash"), "-ec", script.replace("trueup", shlex.join(COMMAND))]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | variables).returncode

    (tmp_path / "shards").mkdir()
    numbers = jobs["audit"]["strategy"]["matrix"]["shard"]
    shared = {"SHARDS": str(len(numbers)), "RUNNER_TEMP": str(tmp_path / "shards")}
    assert {step("audit", SHARD=number, **shared) for number in numbers} == {0}
    assert step("report", GITHUB_STEP_SUMMARY=str(tmp_path / "summary.md")) == 1
    whole = fleet("--registry", tmp_path / "repos.txt", "--clone", "--format", "markdown")
    assert (tmp_path / "summary.md").read_text(encoding="utf-8") == whole.out
    assert sorted(os.listdir(tmp_path / "report")) == ["api.patch", "fleet.html", "web.patch"]
