"""The commands and the snippets of docs/protocol.md work."""

import os
import re
import shlex
import subprocess

from tests.auditors.protocol.workspace import HOST, REGISTRY, SHOP, WEB
from tests.support import COMMAND, ROOT, program, trueup
from trueup.text.yaml import parse_yaml

PAGE = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")


def snippets(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)


def test_the_first_commands_pass():
    for line in snippets("sh")[0].splitlines():
        result = trueup("-C", ROOT, *shlex.split(line)[1:])
        assert (result.status, result.err) == (0, "")
        assert "0 failures detected" in result.out
        assert "MISSING" not in result.out


def test_the_two_registries_say_the_same(acme):
    acme.host.write({"a.md": snippets("markdown")[0], "b.yml": snippets("yaml")[0]})
    first, second = (acme.report("--registry", name) for name in ("a.md", "b.yml"))
    assert first["matrix"] == second["matrix"]
    assert [(f["repo"], f["rule"]) for f in first["findings"]] == [(SHOP, "protocol/C3")]


def test_the_pack_and_the_configuration_work_in_a_member(fleet):
    configuration, pack = snippets("toml")
    fleet.host.write({"pack.toml": pack})
    fleet["api"].write({"trueup.toml": configuration})
    fleet.edit("api", "make test", "pytest")
    assert fleet["api"].found("check", "--only", "protocol") == [("testing", "make test")]


def test_the_workflow_is_valid_and_its_steps_give_the_whole_report(acme, tmp_path):
    text = snippets("yaml")[1]
    (tmp_path / "workflow.yml").write_text(text)
    schema = ("--builtin-schema", "vendor.github-workflows")
    subprocess.run([program("check-jsonschema"), *schema, tmp_path / "workflow.yml"], check=True)
    acme.edit(WEB, "lossy", "short")
    acme.under_git(WEB)
    acme.edit(HOST, "`../Acme.Web`", acme[WEB].path.as_uri(), REGISTRY)
    jobs = parse_yaml(text).plain()["jobs"]

    def step(job, folder, **variables):
        (script,) = (s["run"] for s in jobs[job]["steps"] if s.get("run", "").startswith("trueup"))
        script = script.replace("trueup", shlex.join(COMMAND), 1)
        command = [program("bash"), "-ec", script]
        return subprocess.run(command, cwd=folder, env=os.environ | variables).returncode

    (tmp_path / "shards").mkdir()
    shards = jobs["audit"]["strategy"]["matrix"]["shard"]
    shared = {"SHARDS": str(len(shards)), "RUNNER_TEMP": str(tmp_path / "shards")}
    assert {step("audit", acme.host.path, SHARD=shard, **shared) for shard in shards} == {0}
    assert step("report", tmp_path, GITHUB_STEP_SUMMARY=str(tmp_path / "summary.md")) == 1
    whole = acme.run("--clone", "--format", "markdown").out
    assert (tmp_path / "summary.md").read_text(encoding="utf-8") == whole
