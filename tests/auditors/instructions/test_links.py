import pytest

GUIDE = "# Guide\n\n## Set up\n\nInstall it.\n\n## Testing\n\nRun it.\n"


@pytest.mark.parametrize(
    ("doc", "before", "after"),
    [
        ("AGENTS.md", "[a](docs/guide.md)", "[a](manual/start.md)"),
        ("AGENTS.md", '[a](./docs/guide.md#set-up "t")', '[a](./manual/start.md#set-up "t")'),
        ("AGENTS.md", "[docs/guide.md](docs/guide.md)", "[manual/start.md](manual/start.md)"),
        ("AGENTS.md", "[`guide.md`](/docs/guide.md)", "[`start.md`](/manual/start.md)"),
        ("AGENTS.md", "[a]\n\n[a]: docs/guide.md", "[a]\n\n[a]: manual/start.md"),
        ("AGENTS.md", '<a href="docs/guide.md">a</a>', '<a href="manual/start.md">a</a>'),
        ("pkg/AGENTS.md", "[a](../docs/guide.md)", "[a](../manual/start.md)"),
        ("docs/AGENTS.md", "[a](./guide.md)", "[a](../manual/start.md)"),
        (".cursor/rules/a.mdc", "[a](mdc:docs/guide.md)", "[a](mdc:manual/start.md)"),
        (".github/prompts/a.prompt.md", "#file:../../docs/guide.md", "#file:../../manual/start.md"),
        ("CLAUDE.md", "See @docs/guide.md.", "See @manual/start.md."),
        (".claude/CLAUDE.md", "@../docs/guide.md", "@../manual/start.md"),
    ],
)
def test_a_reference_follows_its_target(project, doc, before, after):
    project.commit({doc: before + "\n", "docs/guide.md": GUIDE})
    project.move("docs/guide.md", "manual/start.md")
    (finding,) = project.findings("--staged")
    assert finding["fails"]
    project.apply(finding["patch"])
    assert project.read(doc) == after + "\n"


def test_moving_the_file_that_holds_the_link_breaks_it(project):
    project.commit({"a/AGENTS.md": "Read [the guide](notes.md) first.\n", "a/notes.md": GUIDE})
    project.move("a/AGENTS.md", "b/AGENTS.md")
    project.mend("--staged")
    assert "(../a/notes.md)" in project.read("b/AGENTS.md")


def test_a_link_that_never_worked_fails(project):
    project.commit({"AGENTS.md": "Read [it](docs/absent.md) and [this](docs/Guide.md).\n"})
    project.commit({"docs/guide.md": GUIDE})
    absent, wrong_case = project.findings()
    assert (absent["fails"], absent["patch"]) == (True, None)
    assert "+Read [it](docs/absent.md) and [this](docs/guide.md)." in wrong_case["patch"]


@pytest.mark.parametrize("flags", [["--staged"], []])
def test_a_renamed_heading_is_followed(project, flags):
    project.commit({"AGENTS.md": "See [it](docs/guide.md#testing).\n", "docs/guide.md": GUIDE})
    project.stage({"docs/guide.md": GUIDE.replace("Testing", "Running `pytest`")})
    assert project.found(*flags) == [("dead-anchor", "docs/guide.md#testing")]
    project.mend(*flags)
    assert project.read("AGENTS.md") == "See [it](docs/guide.md#running-pytest).\n"


def test_repeated_headings_and_html_ids_are_anchors(project):
    text = '# A\n\n# A\n\n<a id="here"></a>\n\n[1](#a-1) [2](#here) [3](#a-7)\n'
    project.commit({"AGENTS.md": text})
    assert project.found() == [("dead-anchor", "#a-7")]


def test_no_patch_trades_a_dead_link_for_a_dead_anchor(project):
    project.commit({"AGENTS.md": "See [it](docs/guide.md#testing).\n", "docs/guide.md": GUIDE})
    project.stage({"docs/guide.md": None, "guide.md": GUIDE.replace("Testing", "Tests")})
    assert [finding["patch"] for finding in project.findings("--staged")] == [None]


def test_imported_files_are_audited_four_hops_deep(project):
    chain = {f"docs/{n}.md": f"@{n + 1}.md\n" for n in range(3, 7)}
    chain |= {"docs/7.md": "@3.md [a](absent.md)\n", "docs/4.md": "@5.md @3.md [a](gone.md)\n"}
    project.commit({"CLAUDE.md": "@docs/3.md\n", **chain})
    assert project.found() == [("dead-link", "gone.md"), ("dead-import", "7.md")]


SKILL = ".claude/skills/wiki/SKILL.md"
HEADER = "---\nname: wiki\ndescription: Write pages.\n---\n\n"


def failing(project):
    return [f["fails"] for f in project.findings() if f["rule"].startswith("instructions/dead-")]


@pytest.mark.parametrize(("lead", "fails"), [("Generate these:", False), ("Read these:", True)])
def test_a_link_between_pages_to_generate_is_minor(project, lead, fails):
    drawing = "```\nhandbook/\n├── start.md\n└── tour.md\n```"
    project.commit({SKILL: f"{HEADER}{lead}\n\n{drawing}\n\n# Start\n\nTake [it](./tour.md).\n"})
    assert failing(project) == [fails]


@pytest.mark.parametrize(
    ("target", "fails"),
    [
        ("guides/setup.md", False),
        ("setup.md", True),
        ("guides/tips.md", True),
        ("../../docs/style.md", True),
    ],
)
def test_a_link_out_of_a_copied_page_is_minor(project, target, fails):
    pages = {"references/tool.md": f"Read [more]({target}).\n", "references/tips.md": "Tips.\n"}
    files = {f".claude/skills/wiki/{name}": text for name, text in pages.items()}
    project.commit({SKILL: f"{HEADER}Be brief.\n", "docs/style.md": "Style.\n", **files})
    assert failing(project) == [fails]


@pytest.mark.parametrize(
    ("page", "first_title", "fails"),
    [(SKILL, "Forms (new)", False), (SKILL, "Forms", True), ("AGENTS.md", "Forms (new)", True)],
)
def test_a_skills_table_of_contents_fails_only_if_it_once_worked(project, page, first_title, fails):
    text = HEADER + "1. [Forms](#forms)\n\n## %s\n"
    project.commit({page: text % first_title})
    project.commit({page: text % "Forms (new)", "notes": "Later."})
    assert failing(project) == [fails]
