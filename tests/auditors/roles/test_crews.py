"""CrewAI crews."""

import pytest

from tests.auditors.roles.teams import place

STAGED = ("check", "--staged", "--only", "roles")
CODE, AGENTS, TASKS = "src/crew.py", "src/config/agents.yaml", "src/config/tasks.yaml"
CREW = {
    CODE: """\
raise SystemExit("a crew is never imported")

@CrewBase
class Newsroom:
    @agent
    def writer(self) -> Agent:
        return Agent(role="é", config=self.agents_config["scribe"])

    @task
    def draft(self):
        return Task(config=self.tasks_config['draft'])

    @task
    def edit(self):
        return Task(config=self.tasks_config["edit"])

    @crew
    def crew(self):
        return Crew(agents=self.agents, tasks=self.tasks)
""",
    AGENTS: "scribe:\n  role: Writer\n  backstory: Writes.\n",
    TASKS: """\
edit:
  description: Edit it.
  expected_output: Less.
  agent: "writer"
  context: [draft]
draft:
  description: Write it.
  expected_output: >
    An article.
""",
}


def changed(path, old, new):
    assert old in CREW[path]
    return {path: CREW[path].replace(old, new)}


def test_a_sound_crew_passes(folder):
    folder.write(CREW | {"roles/web/tasks.yaml": "- name: An Ansible task\n"})
    report = folder.report("roles")
    assert report["findings"] == []
    assert [(each["format"], each["tasks"]) for each in report["agent_sets"]] == [
        ("crewai", ["draft", "edit"])
    ]


@pytest.mark.parametrize(
    ("edit", "subject", "mended"),
    [
        (changed(CODE, "def writer", "def author"), "writer", changed(TASKS, "writer", "author")),
        (changed(CODE, "def draft", "def pen"), "draft", changed(TASKS, "[draft]", "[pen]")),
        (changed(AGENTS, "scribe", "poet"), "scribe", changed(CODE, "scribe", "poet")),
        (changed(TASKS, '"writer"', '"scribe"'), "scribe", {TASKS: CREW[TASKS]}),
    ],
)
def test_a_rename_is_stopped_with_the_patch(project, edit, subject, mended):
    project.commit(CREW)
    project.stage(edit)
    (finding,) = project.findings(*STAGED)
    assert (finding["subject"], finding["fails"], finding["caveat"]) == (subject, True, None)
    project.mend(*STAGED)
    assert {path: project.read(path) for path in mended} == mended


@pytest.mark.parametrize(
    ("edit", "rule", "where"),
    [
        (changed(CODE, "    @agent\n", ""), "crew-reference", (TASKS, 4, 11)),
        (changed(TASKS, "[draft]", "[edit]"), "crew-order", (TASKS, 5, 13)),
        (
            changed(CODE, "=self.tasks)", "=[self.edit(), self.draft()])"),
            "crew-order",
            (TASKS, 5, 13),
        ),
        (changed(TASKS, "  expected_output: Less.\n", ""), "crew-output", (TASKS, 1, 1)),
        (changed(TASKS, " Less.", ""), "crew-output", (TASKS, 1, 1)),
        (changed(TASKS, "Write it.", "Write: it"), "crew-yaml", (TASKS, 7, 1)),
    ],
)
def test_a_fault_is_found_at_its_place(folder, edit, rule, where):
    folder.write(CREW | edit)
    assert [(f["rule"], place(f)) for f in folder.findings("roles")] == [(f"roles/{rule}", where)]


def test_an_empty_expected_output_still_loads(folder):
    folder.write(CREW | changed(TASKS, "    An article.\n", ""))
    assert [(f["subject"], f["severity"]) for f in folder.findings("roles")] == [("draft", "minor")]


def test_moving_a_yaml_file_away_from_its_class_is_stopped(project):
    project.commit(CREW)
    project.move(TASKS, "src/settings/tasks.yaml")
    assert project.found(*STAGED) == [("crew-yaml", TASKS)]


def test_the_class_may_give_the_expected_output_and_name_its_files(folder):
    code = CREW[CODE].replace('["edit"]', '["edit"], expected_output="Less."')
    code = code.replace("Newsroom:\n", "Newsroom:\n    tasks_config: str = '../news_tasks.yml'\n")
    tasks = CREW[TASKS].replace("  expected_output: Less.\n", "").replace("[draft]", "[drift]")
    folder.write({CODE: code, AGENTS: CREW[AGENTS], "news_tasks.yml": tasks})
    (finding,) = folder.findings("roles")
    assert (finding["subject"], finding["caveat"]) == ("drift", "`draft` is only the nearest name")


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("Newsroom:", "Newsroom(Base):", "inherits"),
        ("@CrewBase\n", "", "no `@CrewBase` class"),
        ("Newsroom:", "Newsroom:\n    tasks_config = HERE / 'x.yaml'", "no `@CrewBase` class"),
    ],
)
def test_what_cannot_be_resolved_is_a_note(folder, old, new, note):
    folder.write(CREW | changed(CODE, old, new) | changed(TASKS, "writer", "stranger"))
    report = folder.report("roles")
    assert report["findings"] == [] and any(note in each for each in report["notes"])


def test_a_rename_is_followed_past_later_additions(project):
    project.commit(CREW)
    project.commit(changed(AGENTS, "scribe", "poet"))
    project.commit({AGENTS: project.read(AGENTS) + "critic:\n  role: Critic\n"})
    (finding,) = project.findings("roles")
    assert finding["message"].endswith("it is now `poet`") and finding["caveat"] is None
