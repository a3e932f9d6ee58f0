import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.action.conftest import START
from tests.action.double import BOT
from tests.action.workflow import Workflow
from tests.engine.test_redaction import KINDS, made_up, planted
from trueup.facts.secrets import ALLOW_MARKERS


def mend(job):
    job.origin.commit(
        {"AGENTS.md": "See `src/kv.py`.\n", "docs/AGENTS.md": START["docs/AGENTS.md"]}
    )


def test_a_clean_change_gets_nothing(job):
    job.origin.commit({"src/store.py": "more"})
    assert job.run().status == 0
    assert job.github.writes == []
    assert "no findings" in job.summary


def test_one_review_and_one_summary(broken):
    broken.on_main({"docs/AGENTS.md": "A\nB\nC\nD\nE\n" + START["docs/AGENTS.md"]})
    result = broken.run()
    (review,), (comment,), (summary,) = (
        getattr(broken.github, n) for n in ("reviews", "comments", "conversation")
    )
    head = broken.sha("topic")
    assert (result.status, review["commit_id"]) == (1, head)
    assert (comment["path"], comment["line"]) == ("docs/AGENTS.md", 21)
    assert comment["body"].endswith("```suggestion\nRead [it](guide.md).\n```")
    assert "::warning file=docs/AGENTS.md,line=21," in result.out
    assert f"/acme/app/blob/{head}/AGENTS.md?plain=1#L3" in summary["body"]
    assert f"moved to `src/kv.py` in {head[:7]}" in summary["body"]
    assert "+Queries live in `src/kv.py`." in summary["body"]
    assert len(broken.github.requests) <= 10


@pytest.mark.parametrize("way", ["command", "file"])
def test_the_patch_applies_to_the_branch(broken, way):
    broken.run()
    if way == "file":
        broken.origin.apply(Path(broken.outputs["patch-file"]).read_text())
    else:
        command = re.search(r"```sh\n(.*)", broken.github.conversation[0]["body"])[1]
        script = f'trueup() {{ "{sys.executable}" -m trueup "$@"; }}; {command}'
        subprocess.run(["bash", "-c", script], cwd=broken.origin.path, env=os.environ, check=True)
    assert broken.origin.found() == []


def test_fixes_on_one_line_are_one_suggestion(job):
    job.origin.commit({"CLAUDE.md": "Read [a](docs/Guide.md) and ```` `src/Store.py`.\n"})
    job.run()
    (comment,) = job.github.comments
    block = "`````suggestion\nRead [a](docs/guide.md) and ```` `src/store.py`.\n`````"
    assert comment["body"].endswith(block)


@pytest.mark.parametrize("text", [b"[a](docs/Guide.md)\r\n", b"\xe9 [a](docs/Guide.md)\n"])
def test_a_fix_that_a_suggestion_would_garble_is_a_diff(job, text):
    job.origin.commit({"CLAUDE.md": text})
    job.run()
    bodies = "".join(each["body"] for each in job.github.comments + job.github.conversation)
    assert ("```diff" in bodies, "suggestion" in bodies, "\r" in bodies) == (True, False, False)


def test_a_rerun_and_an_unrelated_push_add_nothing(broken):
    broken.run()
    broken.run()
    assert broken.github.writes == []
    broken.origin.commit({"docs/AGENTS.md": "Top.\n" + broken.origin.read("docs/AGENTS.md")})
    broken.run()
    assert [method for method, _ in broken.github.writes] == ["PATCH"]
    assert (len(broken.github.comments), len(broken.github.conversation)) == (1, 1)


@pytest.mark.parametrize("can_resolve", [True, False])
def test_a_mended_finding_is_closed_and_can_return(broken, can_resolve):
    broken.github.can_resolve = can_resolve
    broken.run()
    mend(broken)
    assert broken.run().status == 0
    (comment,), (summary,) = broken.github.comments, broken.github.conversation
    assert (comment["resolved"], comment["minimised"]) == (can_resolve, not can_resolve)
    assert summary["body"].endswith("trueup has no findings on this change.")
    assert len(broken.github.requests) <= 10
    broken.run()
    assert broken.github.writes == []
    broken.origin.git("revert", "--no-edit", "HEAD")
    broken.run()
    assert (len(broken.github.open_comments), len(broken.github.conversation)) == (1, 1)


@pytest.mark.parametrize("touch", ["resolved", "answered"])
def test_a_thread_that_a_person_touched_is_left_alone(broken, touch):
    broken.run()
    (comment,) = broken.github.comments
    if touch == "resolved":
        comment["resolved"] = True
    else:
        broken.github.add_comment("On purpose.", "maintainer", in_reply_to_id=comment["id"])
    before = [dict(each) for each in broken.github.comments]
    broken.run()
    mend(broken)
    broken.run()
    assert broken.github.comments == before


def test_own_comments_take_both_marker_and_author(broken):
    broken.run()
    github = broken.github
    for each in github.comments + github.conversation:
        each["user"] = {"login": "visitor"}
    other_tool = github.add_comment("Coverage fell.", BOT, github.conversation)
    github.page_size = 1
    broken.run()
    broken.run()
    assert [each["user"]["login"] for each in github.comments] == ["visitor", BOT]
    assert (len(github.conversation), other_tool["body"]) == (3, "Coverage fell.")


def test_another_trueup_job_closes_nothing(broken):
    broken.run()
    broken.run(INPUT_SELECT="dead-anchor")
    assert broken.github.writes == []


def test_thirty_comments_at_most_and_the_worst_first(job):
    lines = "".join(f"See `src/absent{n}x.py`.\n\n[a](gone{n}.md)\n\n" for n in range(32))
    job.origin.commit({"CLAUDE.md": lines})
    job.run()
    job.run()
    assert len(job.github.comments) == 30
    assert all("dead-link" in comment["body"] for comment in job.github.comments)
    assert job.github.conversation[0]["body"].count("instructions/") == 34


def test_long_bodies_are_cut_at_a_finding(job):
    name = "é" * 100
    job.origin.commit({"CLAUDE.md": "".join(f"[a]({name}{n}.md)\n\n" for n in range(3200))})
    job.run()
    for text, limit, inline in (
        (job.github.conversation[0]["body"], 65_536, 30),
        (job.summary, 2**20, 0),
    ):
        left = int(re.search(r"([\d,]+) more findings did not fit", text)[1].replace(",", ""))
        assert limit * 0.9 < len(text.encode()) <= limit
        assert text.count("instructions/dead-link") + left + inline == 3200


def test_the_repositorys_text_stays_text(job):
    job.origin.commit({"@team ##[error]/AGENTS.md": "::error::x ##[error]y @team [a](gone.md)\n"})
    log = job.run().out
    for line in log.splitlines():
        assert line.startswith(("::warning file=", "::notice title=trueup::")) or (
            line.startswith("|") and "##[" not in line
        )
    assert "@team" not in re.sub(r"`[^`]*`", "", job.summary + job.github.comments[0]["body"])


def test_a_change_that_loosens_the_check_is_listed(broken):
    config = """exclude = ["docs"]
        severity = { stale-path = "minor", missing-path = "important" }
        overrides = [{ paths = ["web"], ignore = ["dead-link"] }]
        instructions.codex-max-bytes = 0"""
    comment = "[a](gone.md) <!-- trueup: ignore[dead-link] ask @team -->\n"
    broken.origin.commit({"trueup.toml": config, "CLAUDE.md": comment})
    assert broken.run().status == 0
    for text in (broken.summary, broken.github.conversation[0]["body"]):
        assert re.findall(r"(?m)^\| \S+\.\S+ \| (.*) \|$", text) == [
            "excludes `docs`",
            "lowers `stale-path` to minor",
            "changes `instructions.codex-max-bytes`",
            "turns off `dead-link`, in `web`",
            "silences `dead-link`: ask @&#8203;team",
        ]


def test_every_marker_that_silences_a_secret_is_listed(job):
    lines = [f"key = {number}  # {marker}\n" for number, marker in enumerate(ALLOW_MARKERS)]
    job.origin.commit({"keys.py": "".join(lines)})
    job.run()
    assert re.findall(r"keys\.py:(\d)\S* \| adds `(.*)`", job.summary) == [
        (str(number), marker) for number, marker in enumerate(ALLOW_MARKERS, 1)
    ]


def test_a_marker_is_listed_where_it_covers_something_new(tmp_path):
    kept = "a = 1  # gitleaks:allow\n"
    job = Workflow(tmp_path, {"keys.py": f"{kept}b = 2  # gitleaks:allow\n"})
    job.origin.commit({"keys.py": f"b = 2\n{kept}c = 3  # gitleaks:allow\n"})
    job.run()
    job.github.close()
    assert re.findall(r"keys\.py:(\d)", job.summary) == ["3"]


def test_one_cause_is_one_comment(job):
    job.origin.move("src/store.py", "src/kv.py")
    job.origin.commit({"CLAUDE.md": "Read `src/store.py`.\n\nRun `src/store.py`.\n"})
    job.run()
    (comment,) = job.github.comments
    assert (comment["body"].count("moved to"), job.github.conversation) == (1, [])
    assert all(f"`{at}`" in comment["body"] for at in ("AGENTS.md:3", "CLAUDE.md:1", "CLAUDE.md:3"))
    job.run()
    assert len(job.github.comments) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_no_request_log_or_file_repeats_a_secret(job, kind):
    setting, value = made_up(kind, 3)
    job.origin.move("src/store.py", "src/kv.py")
    job.origin.commit(planted(setting))
    result = job.run(INPUT_ONLY="")
    files = [Path(path).read_text() for name, path in job.outputs.items() if "-file" in name]
    assert (result.status, len(files), len(job.github.reviews)) == (1, 4, 1)
    said = [result.out, result.err, job.summary, repr(job.github.requests), *files]
    assert [text for text in said if value in text] == []


def test_a_push_is_not_blamed_for_what_it_merged_from_the_default_branch(job):
    before = job.origin.commit({"topic.txt": "x"})
    job.on_main({"CLAUDE.md": "See [it](gone.md).\n"})
    job.origin.git("merge", "-q", "--no-edit", "main")
    after = job.origin.commit({"GEMINI.md": "See [it](mine.md).\n"})
    event = {"before": before, "after": after, "ref": "refs/heads/topic"}
    job.run("push", event | {"repository": {"default_branch": "main"}}, "refs/heads/topic")
    assert [each["subject"] for each in job.report()["findings"]] == ["mine.md"]
