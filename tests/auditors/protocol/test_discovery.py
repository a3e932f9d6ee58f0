"""`--discover`: which repository is the host, and what the starting pack holds."""

import pytest

from tests.support import Project

SAFETY = "Never commit a key. Read every credential from the environment, and never print one."
OWN = "This service has a vault of its own, which hands out short-lived leases to each process."


def lay_out(folder, texts):
    for name, text in texts.items():
        Project(folder / name).commit({"AGENTS.md": f"# {name}\n\n{text}\n", "src/a.py": ""})


def discovered(host, folder=".."):
    assert (
        host.run("protocol", "--discover", folder, "--output", host.path / "REPOS.md").status == 0
    )
    return host.report("protocol")


@pytest.mark.parametrize("place", ["all/hub", "elsewhere/hub"])
def test_the_repository_that_it_runs_in_is_the_host(tmp_path, place):
    common = f"## Safety\n\n{SAFETY}\n\n## Style\n\nBe brief."
    lay_out(tmp_path, {"all/a": common, "all/b": common, place: f"## Safety\n\n{SAFETY}"})
    host = Project(tmp_path / place, git=False)
    report = discovered(host, tmp_path / "all")
    assert [name for name, each in report["repositories"].items() if each["host"]] == ["hub"]
    assert report["matrix"]["a"] == {"safety": "PASS"}
    assert "# a and b have the same section on style" in host.read("REPOS.md")


def test_a_drifted_copy_is_shared_and_a_namesake_is_a_known_issue(tmp_path):
    bodies = {"hub": SAFETY, "drifted": SAFETY.replace("print", "log"), "own": OWN}
    lay_out(tmp_path, {n: f"## About {n}\n\n### Safety\n\n{text}" for n, text in bodies.items()})
    matrix = discovered(Project(tmp_path / "hub", git=False))["matrix"]
    assert {name: row["safety"] for name, row in matrix.items()} == {
        "hub": "PASS",
        "drifted": "EDITED",
        "own": "EDITED (known)",
    }


def test_the_starting_pack_fails_nothing_that_check_ignores(tmp_path):
    lay_out(
        tmp_path, {"hub": "Write plans to `src/plans/today.md`.", "a": "Logs go to `src/out/`."}
    )
    host = Project(tmp_path / "hub", git=False)
    assert host.findings("check") == []
    report = discovered(host)
    assert (report["findings"], report["matrix"]["a"]) == ([], {"instructions": "PASS"})
