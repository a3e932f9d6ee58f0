"""A sentence that is older than a removal went stale. The author of a newer one may have known."""

import pytest

OLD, NEW = "hooks/load.json", "hooks/start.json"


def verdicts(project, *flags):
    return [(f["subject"], f["fails"]) for f in project.findings(*flags)]


def moved_then_written(project, before, after):
    project.commit({"AGENTS.md": f"# Rules\n\n{before}\n", OLD: "[1]\n"})
    project.move(OLD, NEW)
    project.commit()
    project.commit({"AGENTS.md": f"# Rules\n\n{after}\n"})


@pytest.mark.parametrize(
    "text",
    [
        f"Naming it `{OLD}` instead breaks discovery.",
        f"No separate `{OLD}` is needed.",
        f"Find the commit that still has `{OLD}`.",
        f"Don't look in `{OLD}`.",
        f"不要再使用 `{OLD}` 这个名字。",
        f"Früher lag das unter dem Namen `{OLD}` herum.",
    ],
)
@pytest.mark.parametrize("before", ["Be brief.", f"Hooks are in `{OLD}`."])
def test_a_later_sentence_that_may_know_is_left_alone(project, before, text):
    moved_then_written(project, before, text)
    assert verdicts(project) == []


@pytest.mark.parametrize(
    "text",
    [
        f"Hooks are in `{OLD}`, not in the settings.",
        f"See the wiki for full examples.\n\n- Run `{OLD}`.",
        f"- `{OLD}`：钩子的配置",
        f"| フック | `{OLD}` |\n|---|---|",
    ],
)
def test_a_later_sentence_that_takes_it_for_alive_fails(project, text):
    moved_then_written(project, "Be brief.", text)
    assert verdicts(project) == [(OLD, True)]


def test_a_sentence_keeps_its_age_when_the_rest_of_its_line_is_edited(project):
    sentence = f"启动时会读取 `{OLD}` 和 `%s` 里的钩子。"
    moved_then_written(project, sentence % "a", "- " + sentence % "b" + "请保持简短。")
    assert verdicts(project) == [(OLD, True)]


def test_a_sentence_that_was_only_touched_up_is_minor(project):
    sentence = f"Beim Start liest das Programm `{OLD}` und lädt %s Hooks."
    moved_then_written(project, sentence % "die", sentence % "alle")
    assert verdicts(project) == [(OLD, False)]


def test_a_sentence_keeps_its_age_in_another_file(project):
    text = f"Beim Start liest das Programm `{OLD}` ein."
    moved_then_written(project, text, text)
    project.commit({"AGENTS.md": "Be brief.\n", "CLAUDE.md": f"{text}\n"})
    assert verdicts(project) == [(OLD, True)]


@pytest.mark.parametrize(
    "text",
    [
        f"## Changelog\n\n- Put the hooks in `{OLD}`",
        f"### 2025-03-01\n\n- 新增 `{OLD}`",
        f"We plan to turn `{OLD}` into `{NEW}`.",
    ],
)
def test_no_patch_rewrites_a_record_or_a_comparison(project, text):
    moved_then_written(project, text, text)
    assert verdicts(project) == []


def test_a_spelling_that_is_named_as_wrong_is_kept(project):
    text = "Keep a `CHANGELOG.md` (in capitals: the release job rejects `Changelog.md`).\n"
    project.commit({"AGENTS.md": text, "CHANGELOG.md": ""})
    assert verdicts(project) == []


@pytest.mark.parametrize("is_older", [True, False])
def test_a_heading_keeps_its_age_when_its_package_is_renamed(project, is_older):
    page = "# Pool\n\nKeep the pool small, and its tests quick.\n"
    naming = f"{page}\n## Config (`src/config/index.ts`)\n"
    files = {"pool/src/config/index.ts": "a\n", "other/src/config/index.ts": "b\n"}
    project.commit({"pool/AGENTS.md": naming if is_older else page, "pool/a.ts": "c\n", **files})
    project.commit({"pool/src/config/index.ts": None})
    project.commit({"pool/AGENTS.md": naming, "notes": "Later."})
    project.move("pool", "plugin")
    project.commit()
    assert verdicts(project) == [("src/config/index.ts", True)] * is_older


def test_the_reason_is_named(project):
    moved_then_written(project, "Be brief.", f"Find the commit that still has `{OLD}`.")
    notes = project.report("--verbose")["notes"]
    assert notes == [f"AGENTS.md:3: passed over `{OLD}`: written after the removal"]
