"""A text that doesn't rely on a removed path gets a minor finding. Each has a twin that fails."""

import pytest

SKILL = ".claude/skills/web/SKILL.md"
HEADER = "---\nname: web\ndescription: Build pages.\n---\n\n"


def verdicts(project, *flags):
    found = project.findings(*flags)
    return [(f["subject"], f["fails"]) for f in found if f["rule"] == "instructions/stale-path"]


def deleted(project, page, text, path):
    project.commit({page: text, path: "1\n", "README.md": "Hello.\n"})
    project.commit({path: None})
    return [fails for _, fails in verdicts(project)]


@pytest.mark.parametrize(
    ("text", "path", "fails"),
    [
        ("Generate a full report in `audit/unused.md`.", "audit/unused.md", False),
        ("Look up the last report in `audit/unused.md`.", "audit/unused.md", True),
        ("Generate the client types in `api/client.ts`.", "api/client.ts", True),
        ("| Step | File to create |\n|--|--|\n| 1 | `ui/intro.ts` |", "ui/intro.ts", False),
        ("| Step | File to edit |\n|--|--|\n| 1 | `ui/intro.ts` |", "ui/intro.ts", True),
        ("Files are in kebab-case: `price-tag.tsx`", "ui/price-tag.tsx", False),
        ("Prices are drawn in `price-tag.tsx`", "ui/price-tag.tsx", True),
        ("Keys are made snake_case in `ui/price-tag.tsx`", "ui/price-tag.tsx", True),
        ("List them:\n\n```\nname: mail, at: apps/mail.py\n...\n```", "apps/mail.py", False),
        ("List them:\n\n```\nname: mail, at: apps/mail.py\n```", "apps/mail.py", True),
    ],
)
def test_a_result_or_a_sample_is_minor(project, text, path, fails):
    assert deleted(project, "AGENTS.md", f"# Rules\n\n{text}\n", path) == [fails]


def test_a_result_that_moves_stops_the_commit(project):
    project.commit({"AGENTS.md": "Save the totals in `data/sums.csv`.\n", "data/sums.csv": "1\n"})
    project.move("data/sums.csv", "data/totals.csv")
    assert verdicts(project, "--staged") == [("data/sums.csv", True)]


SHOP = {"app/shop/cart.tsx": "a\n", "app/shop/item.tsx": "b\n", "app/shop/list.tsx": "c\n"}
ROUTES = """```
app/
├── shop/
│   ├── cart.tsx
│   ├── item.tsx
│   └── list.tsx
├── root.tsx
└── home.tsx
```
"""


@pytest.mark.parametrize("flags", [(), ("--base", "HEAD^")])
@pytest.mark.parametrize(
    ("page", "files", "fails"), [(SKILL, {}, False), (SKILL, SHOP, True), ("AGENTS.md", {}, True)]
)
def test_a_common_name_among_unknown_paths_is_minor(project, page, files, fails, flags):
    own = {"app/home.tsx": "d\n", "app/root.tsx": "e\n"}
    project.commit({page: HEADER + ROUTES, **own, **files})
    project.commit({"app/home.tsx": None})
    assert verdicts(project, *flags) == [("home.tsx", fails)]


def test_paths_that_are_gone_show_that_a_skill_is_about_this_repository(project):
    project.commit({SKILL: HEADER + ROUTES, "app/home.tsx": "d\n", "app/root.tsx": "", **SHOP})
    project.commit(dict.fromkeys([*SHOP, "app/home.tsx"]))
    assert ("home.tsx", True) in verdicts(project)


@pytest.mark.parametrize("name", ["app/home.tsx", "home-screen.tsx"])
def test_a_particular_path_among_unknown_ones_fails(project, name):
    text = f"{HEADER}Compare `a/one.ts`, `a/two.ts` and `a/three.ts`.\n\nStart in `{name}`.\n"
    assert deleted(project, SKILL, text, name) == [True]


def planned_then_made(project, name="lexer.go"):
    project.commit({"AGENTS.md": f"# Plan\n\nTokens come from `{name}`.\n"})
    project.commit({name: "package main\n"})


@pytest.mark.parametrize(("name", "fails"), [("lexer.go", False), ("scan/lexer.go", True)])
def test_a_name_that_is_older_than_its_file_is_minor(project, name, fails):
    planned_then_made(project, name)
    project.commit({name: None})
    assert verdicts(project) == [(name, fails)]


def test_a_plan_that_was_kept_up_while_the_file_existed_fails(project):
    planned_then_made(project)
    project.commit({"AGENTS.md": project.read("AGENTS.md") + "\nBe brief.\n"})
    project.commit({"lexer.go": None})
    assert verdicts(project) == [("lexer.go", True)]


def test_a_name_that_meant_an_earlier_file_fails(project):
    project.commit({"AGENTS.md": "Tokens come from `lexer.go`.\n", "old/lexer.go": "package a\n"})
    project.move("old/lexer.go", "lexer.go")
    project.commit()
    project.commit({"lexer.go": None})
    assert verdicts(project) == [("lexer.go", True)]


def test_a_commit_that_moves_a_planned_file_is_stopped(project):
    planned_then_made(project)
    project.move("lexer.go", "scanner.go")
    assert verdicts(project, "--staged") == verdicts(project) == [("lexer.go", True)]


@pytest.mark.parametrize(("other", "fails"), [("ai-digest.test.ts", False), ("ai.test.ts", True)])
def test_a_test_filter_that_still_matches_is_minor(project, other, fails):
    project.write({f"checks/{other}": "2\n"})
    text = "```sh\nnpx vitest digest.test.ts\n```\n"
    assert deleted(project, "AGENTS.md", text, "src/digest.test.ts") == [fails]


@pytest.mark.parametrize(("package", "fails"), [("guide", False), ("search", True)])
def test_a_folder_that_moved_into_the_linked_package_is_minor(project, package, fails):
    text = f"- [tools.py](pkg/{package}/tools.py) serves the pages from `resources/`\n"
    tools = {"pkg/guide/tools.py": "1\n", "pkg/search/tools.py": "2\n"}
    project.commit({"AGENTS.md": text, "resources/a.md": "A.\n", **tools})
    project.move("resources", "pkg/guide/resources")
    project.commit()
    assert verdicts(project) == [("resources/", fails)]


@pytest.mark.parametrize(
    ("text", "new", "has_caveat"),
    [
        ("Components are in PascalCase, as is `ui/PriceTag.tsx`.", "ui/price-tag.tsx", True),
        ("Components are in PascalCase, as is `ui/PriceTag.tsx`.", "web/PriceTag.tsx", False),
        ("Prices are drawn in `ui/PriceTag.tsx`.", "ui/price-tag.tsx", False),
    ],
)
def test_a_new_name_beside_a_rule_for_names_needs_a_decision(project, text, new, has_caveat):
    project.commit({"AGENTS.md": f"{text}\n", "ui/PriceTag.tsx": "1\n"})
    project.move("ui/PriceTag.tsx", new)
    (finding,) = project.findings("--staged")
    assert bool(finding["caveat"]) is has_caveat


@pytest.mark.parametrize(("page", "fails"), [("AGENTS.md", False), ("SKILL.md", True)])
def test_a_link_in_a_skills_joined_pages_is_minor(project, page, fails):
    folder = SKILL.removesuffix("SKILL.md")
    files = {SKILL: HEADER, f"{folder}rules/defer.md": "Wait.\n"}
    project.commit(files | {folder + page: f"{HEADER}See [deferring](./defer.md).\n"})
    links = [f for f in project.findings() if f["rule"] == "instructions/dead-link"]
    assert [each["fails"] for each in links] == [fails]


@pytest.mark.parametrize(("folder", "count"), [("$WORK/model", 0), ("~/model", 0), (".", 1)])
def test_a_script_is_not_missed_after_a_cd_out_of_the_repository(project, folder, count):
    text = f"```sh\ncd {folder}\npython scripts/infer.py\n```\n"
    project.commit({"AGENTS.md": text, "scripts/train.py": "1\n"})
    assert project.found() == [("missing-path", "scripts/infer.py")] * count


@pytest.mark.parametrize(("first", "is_sure"), [("server/blocks", False), ("server/hooks", True)])
def test_a_list_that_has_the_new_place_too_gets_no_patch(project, first, is_sure):
    text = f"The script looks in:\n\n1. `{first}`\n2. `src/blocks`\n"
    project.commit({"AGENTS.md": text, "src/blocks/a.ts": "1\n", "server/hooks/b.ts": "2\n"})
    project.move("src/blocks", "server/blocks")
    (finding,) = project.findings("--staged")
    assert (finding["fails"], bool(finding["patch"])) == (is_sure, is_sure)


@pytest.mark.parametrize(("step", "fails"), [("specs/<slug>.md", False), ("README.md", True)])
def test_emptying_a_folder_that_awaits_its_next_file_stops_no_commit(project, step, fails):
    text = f"Our specs are in `doc/specs/`.\n\nThen edit `doc/{step}`.\n"
    project.commit({"AGENTS.md": text, "doc/specs/cart.md": "A.\n", "doc/README.md": "B.\n"})
    project.stage({"doc/specs/cart.md": None})
    assert {each for _, each in verdicts(project, "--staged")} == {fails}


@pytest.mark.parametrize(("title", "fails"), [("Not yet shipped", False), ("Videos", True)])
def test_a_script_that_is_yet_to_come_fails_no_run(project, title, fails):
    text = f"# Shop\n\n## {title}\n\n- `npm run video:short` cuts a clip.\n"
    project.commit({"AGENTS.md": text, "package.json": '{"scripts": {"video": "x"}}'})
    assert any(each["fails"] for each in project.findings()) is fails
