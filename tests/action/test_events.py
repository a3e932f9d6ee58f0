"""What each event audits, from a checkout of depth 1."""

import json
from pathlib import Path

import pytest

ZERO = "0" * 40


@pytest.fixture
def indebted(job):
    """The base has old debt, and the branch adds one fault some commits before its tip."""
    job.on_main({"CLAUDE.md": "[debt](gone.md)\n"})
    job.origin.git("merge", "-q", "main")
    job.origin.commit({"src/store.py": None})
    job.origin.commit()
    job.on_main({"later.txt": ""})
    return job


def subjects(job):
    return [finding["subject"] for finding in job.report()["findings"]]


def category(job):
    return json.loads(Path(job.outputs["sarif-file"]).read_text())["runs"][0]["automationDetails"][
        "id"
    ]


@pytest.mark.parametrize("before", ["topic~2", "new branch", "forced", "forced, and gone"])
def test_push(indebted, before):
    known = {"new branch": ZERO, "forced": indebted.sha("main"), "forced, and gone": "1" * 40}
    event = {"before": known.get(before) or indebted.sha(before), "after": indebted.sha("topic")}
    event |= {"ref": "refs/heads/topic", "repository": {"default_branch": "main"}}
    assert indebted.run("push", event, "topic").status == 1
    assert (subjects(indebted), indebted.github.requests) == (["src/store.py"], [])


def test_a_deleted_branch_has_nothing_to_audit(indebted):
    assert indebted.run("push", {"deleted": True}, "topic").status == 0


def test_merge_group(indebted):
    group = {"base_sha": indebted.sha("topic~2"), "head_sha": indebted.sha("topic")}
    indebted.run("merge_group", {"merge_group": group}, "topic")
    assert (subjects(indebted), category(indebted)) == (
        ["src/store.py"],
        "trueup/instructions/change/",
    )
    assert (indebted.outputs["findings"], indebted.outputs["failing"]) == ("1", "1")


def test_a_schedule_audits_everything_with_its_history(indebted):
    indebted.run("schedule", {}, "topic")
    assert (subjects(indebted), indebted.report()["notes"]) == (["src/store.py", "gone.md"], [])
    assert category(indebted) == "trueup/instructions/full/"


def test_a_forks_review_reads_its_commits_without_checking_them_out(indebted):
    run = {"head_sha": indebted.sha("topic"), "head_branch": "topic"}
    run["head_repository"] = {"owner": {"login": "visitor"}}
    assert indebted.run("workflow_run", {"workflow_run": run}, "main").status == 1
    assert "src/store.py" in indebted.github.conversation[0]["body"]
    assert (indebted.checkout.path / "src/store.py").exists()


def test_an_unreachable_base_blocks_nobody_and_says_so(indebted):
    event = indebted.pull_request()
    indebted.check_out("refs/pull/7/merge")
    indebted.checkout.git("remote", "remove", "origin")
    assert indebted.run(event=event, ref=None).status == 0
    assert "fetch-depth: 0" in indebted.summary
    assert ("gone.md" in subjects(indebted), indebted.github.requests) == (True, [])


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"INPUT_FAIL-ON": "eror"}, "the input `fail-on` can't be `eror`"),
        ({"INPUT_MIN_SCORE": "high"}, "whole number"),
        (
            {"event": {"pull_request": {"head": {"sha": "--upload-pack=x"}}}, "ref": "main"},
            "is not a commit id",
        ),
    ],
)
def test_bad_input_is_exit_2(job, variables, complaint):
    result = job.run(**variables)
    assert (result.status, complaint in result.err) == (2, True)


APP = {"app.py": "def main():\n    return 1\n"}


def test_with_every_auditor_a_clean_change_gets_a_score_and_no_comment(job):
    job.origin.commit(APP)
    assert job.run(INPUT_ONLY="").status == 0
    assert (job.github.writes, job.outputs["score"].isdigit()) == ([], True)
    assert f"{job.outputs['score']} of 100" in Path(job.outputs["html-file"]).read_text().replace(
        "</strong>", ""
    )


def test_the_score_can_gate(job):
    job.origin.commit(APP)
    result = job.run(INPUT_ONLY="", INPUT_MIN_SCORE="100")
    assert (result.status, "::error title=trueup::`min-score` asks for 100" in result.out) == (
        1,
        True,
    )


def test_a_new_secret_fails_and_is_shown_nowhere(job):
    secret = "k3j2h4g5f6d7s8a9q0w1e2r3t4y5"
    job.origin.commit({"site/settings.py": f'import django\nSECRET_KEY = "{secret}"\n'})
    result = job.run(INPUT_ONLY="")
    files = [Path(path).read_text() for name, path in job.outputs.items() if name.endswith("-file")]
    shown = [result.out, job.summary, json.dumps(job.github.requests), *files]
    assert (result.status, len(job.github.comments) > 0, secret in "".join(shown)) == (
        1,
        True,
        False,
    )


def test_a_differential_audit_that_cannot_run_is_a_note(job):
    job.origin.commit(APP)
    assert job.run(INPUT_DIFFERENTIAL="openai", INPUT_OFFLINE="false").status == 0
    assert len(job.report()["notes"]) == 1
