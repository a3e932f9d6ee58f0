import pytest

from tests.auditors.specs.features import SPEC, SPEC_KIT, TASKS, cited_in, edited, ids_in, verdicts
from tests.auditors.specs.oven import trace_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- **FR-001**: 加熱する\n- **FR-001a**: 冷ます", "FR-001 FR-001a"),
        ("- **FR-004-012**: Heat\n- **NFR-001 (speed)**: Quick", "FR-004-012 NFR-001"),
        ("| ID | Text |\n|-|-|\n| FR-002 | 止まる | P0 |", "FR-002"),
        ("### SC-01: A cook bakes bread\nIt rises.", "SC-01"),
        ("- FR-001: Heat\n\nFR-002 follows from it.", "FR-001"),
        ("- **FR-001**: Heat\n\n| FR-001 | T001 |\n- FR-001: Clarified", "FR-001"),
        ("## Requirements\n- **FR-001**: Heat\n## Tracing\n- **FR-001**: T001", "FR-001"),
        ("## Requirements\n### A\n- **FR-001**: Heat\n### B\n- **FR-001**: Cool", "FR-001 FR-001"),
        ("- **FR-001**: Heat\n- **FR-001, FR-002**: Both are due", "FR-001"),
        ("- ~~**FR-001**: Old~~\n- **FR-001**: New", "FR-001"),
        ("<!--\n- **FR-001**: A sample\n-->", ""),
    ],
)
def test_each_form_of_requirement(text, expected):
    assert ids_in({SPEC: text}) == expected.split()


MORE = SPEC_KIT | {
    SPEC: SPEC_KIT[SPEC] + "- **FR-003**: It MUST (a) beep and (b) blink.\n- **FR-004-012**: Hum.\n"
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FR-002 / FR-003", "001-oven/FR-002 001-oven/FR-003"),
        ("FR-002/003", "001-oven/FR-002 001-oven/FR-003"),
        ("FR-002-003", "001-oven/FR-002 001-oven/FR-003"),
        ("FR-002〜FR-009", "001-oven/FR-002 001-oven/FR-003"),
        ("FR-004-012", "001-oven/FR-004-012"),
        ("FR-003b", "001-oven/FR-003"),
        ("FR-001", ""),
        ("spec/002 FR-001", "002-lamp/FR-001"),
        ("specs/001-oven/spec.md\n# FR-001", "001-oven/FR-001"),
        ("@spec FR-002", "001-oven/FR-002"),
        ("@spec 002-lamp/FR-001", "002-lamp/FR-001"),
        ("@spec 001/FR-001, FR-002", "001-oven/FR-001 001-oven/FR-002"),
        ("DESC-002, WEB-FR-002", ""),
    ],
)
def test_each_form_of_reference(text, expected):
    assert cited_in(MORE | {"a.py": f"# {text}\n"}, "a.py") == expected.split()


def test_a_number_that_two_folders_share_names_neither():
    files = SPEC_KIT | {"specs/002-fan/spec.md": "- **FR-001**: Turn.", "a.py": "# spec/002 FR-001"}
    assert cited_in(files, "a.py") == []


def test_a_title_covers_its_test():
    test = 'it("cools (FR-002)", () => {\n  check();\n});\n\nit(\n  "FR-002",\n  () => {},\n);\n'
    found = trace_of(SPEC_KIT | {"a.test.ts": test}).citations_in("a.test.ts")
    assert [(c.test, c.region.line, c.region.end_line) for c in found] == [
        (True, 1, 3),
        (True, 5, 8),
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.py": "# FR-130\n"}, [("FR-130", True)]),
        ({"a.py": "# FR-002b\n"}, [("FR-002b", True)]),
        ({"specs/002-lamp/plan.md": "Needs FR-002 and FR-130.\n"}, [("FR-130", True)]),
        ({"a.py": "# @spec 002-lamp/FR-002\n"}, [("FR-002", True)]),
        ({"a.py": "# FR-130 is an orphan\n"}, [("FR-130", False)]),
        ({"a.py": "# FR-130\n", "docs/prd.md": "FR-130: Steam.\n"}, [("FR-130", False)]),
        ({"a.py": "region, sku = 'FR-75', 'FR-130'  # On FR-4 board\n"}, []),
        ({"a.py": "# ```\n# FR-130\n# ```\n"}, []),
        ({"specs/001-oven/research.md": "FR-130?\n", ".specify/scripts/a.sh": "# FR-130\n"}, []),
        ({SPEC: None, TASKS: None, "specs/002-lamp/spec.md": None}, []),
    ],
)
def test_an_id_that_no_feature_defines_fails_when_it_is_new(project, files, expected):
    project.commit(SPEC_KIT)
    project.stage(files)
    assert verdicts(project, "check", "--staged") == [("dangling-citation", *x) for x in expected]


def test_an_old_one_fails_nothing(project):
    project.commit(SPEC_KIT | {"a.py": "# FR-130\n"})
    assert verdicts(project, "specs") == [("dangling-citation", "FR-130", False)]
    project.stage({"a.py": "# FR-130\nx = 1\n"})
    assert project.found("check", "--staged") == []


def test_removing_a_requirement_fails_in_the_code_that_was_left_alone(project):
    project.commit(SPEC_KIT)
    project.stage({SPEC: "- **FR-001**: It MUST heat.\n"})
    [finding] = project.findings("check", "--staged")
    assert (finding["path"], finding["fails"]) == ("src/heater.py", True)
    assert finding["message"].endswith("removed in this change")


@pytest.mark.parametrize("args", [("check", "--base", "HEAD~1"), ("specs",)])
def test_a_renumbered_requirement_gets_patches(project, args):
    project.commit(SPEC_KIT | {"specs/001-oven/research.md": "On FR-002.\n"})
    project.commit(edited(SPEC_KIT, SPEC, "FR-002", "FR-007"))
    project.mend(*args)
    assert "(FR-007)" in project.read("src/heater.py")
    assert project.read("specs/001-oven/research.md") == "On FR-007.\n"
    assert project.found(*args) == []


def test_a_duplicate_fails_for_a_requirement_and_not_for_a_task(project):
    tasks = "- [x] **T001** A\n- [X] SKIP: T001 B\n- [x] T001-MIN C\n#### T001: Details\n"
    project.commit({SPEC: "- **FR-001**: Heat\n- **FR-001**: Cool\n", TASKS: tasks})
    expected = [("duplicate-id", "FR-001", True), ("duplicate-task", "T001", False)]
    assert verdicts(project, "specs") == expected


def test_without_tasks_of_its_own_a_requirement_goes_by_the_feature_s():
    assert [each.status for each in trace_of(SPEC_KIT).requirements] == ["done", "done", "unmarked"]
    files = SPEC_KIT | {TASKS: "- [x] T001 Heat (FR-001)\n- [ ] T002 Polish\n"}
    assert [each.status for each in trace_of(files).requirements][:2] == ["done", "open"]


PAGE = "web/app/(shop)/[id]/+page.svelte"


def test_a_finished_task_s_file_is_advice_in_the_change_that_moves_it(project):
    tasks = f"- [x] T001 Add ({PAGE[4:]}).\n- [x] T002 Add a.py\n- [ ] T003 Fold b.py into a.py\n"
    project.commit(SPEC_KIT | {TASKS: tasks, PAGE: "<p>Hi</p>\n", "a.py": "a\n", "b.py": "b\n"})
    project.move(PAGE, "web/app/+page.svelte")
    project.stage({"b.py": None, TASKS: tasks.replace("[ ]", "[x]")})
    assert verdicts(project, "check", "--staged") == [("task-file-gone", PAGE[4:], False)]
    assert project.found("specs") == []
    project.mend("check", "--staged")
    assert "Add (app/+page.svelte)." in project.read(TASKS)


def test_a_file_that_never_existed_is_reported_on_request(project):
    tasks = "- [x] T001 Add src/old.py and src/no.py\n- [x] T002 Remove src/x.py\n"
    project.commit(SPEC_KIT | {TASKS: tasks, "src/old.py": "x\n"})
    project.commit({"src/old.py": None})
    assert project.found("specs") == []
    found = project.found("specs", "--select", "specs/task-file-unknown")
    assert found == [("task-file-unknown", "src/no.py")]


def test_a_feature_s_own_references_follow_though_another_has_the_old_number(project):
    files = {TASKS: "- [x] T001 Heat (FR-001)\n", "a.py": "# specs/001-oven FR-001\n"}
    project.commit(SPEC_KIT | files | {"b.py": "# FR-001\n"})
    project.stage(edited(SPEC_KIT, SPEC, "FR-001", "FR-003"))
    assert verdicts(project, "check", "--staged") == [("dangling-citation", "FR-001", True)] * 2
    project.mend("check", "--staged")
    assert all("FR-003" in project.read(path) for path in files)
    assert project.read("b.py") == "# FR-001\n"


@pytest.mark.parametrize("path", ["a.py", "a.sh"])
def test_a_mention_covers_the_statements_up_to_the_next(path):
    code = "go\n# FR-002\nx=1\ny=2\n# FR-002\nz=3\n"
    found = trace_of(SPEC_KIT | {path: code}).citations_in(path)
    assert [(each.region.line, each.region.end_line) for each in found] == [(3, 4), (6, 6)]
