"""The manual's commands run, its snippets are valid, and its links lead somewhere."""

import json
import re
import textwrap

import jsonschema
import pytest
import tomli
import yaml

from scripts.generate import generated
from tests.delivery.conftest import shell
from tests.support import ROOT, Project, program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
INSTRUCTIONS = ROOT / "docs/instructions.md"
RELEASE = "a" * 40
START = {"AGENTS.md": "# Rules\n\nQueries live in `src/store.py`.\n", "src/store.py": "x = 1\n"}


def snippets(language, containing="", pages=PAGES):
    pattern = rf"(?ms)^( *)```{language}\n(.*?)^\1```"
    found = [(page, match) for page in pages for match in re.findall(pattern, page.read_text())]
    chosen = [(page.stem, textwrap.dedent(text)) for page, (_, text) in found if containing in text]
    assert chosen
    return [pytest.param(text, id=stem) for stem, text in chosen if stem != "rules"]


@pytest.mark.parametrize("name", ["docs/clients.md", "docs/rules.md", "schemas/config.schema.json"])
def test_generated_files_are_current(name):
    assert (ROOT / name).read_text() == generated()[name], "run `python scripts/generate.py`"


def test_links_and_paths_are_alive(project):
    listed = shell(
        "git", "-c", "safe.directory=*", "ls-files", "-co", "--exclude-standard", cwd=ROOT
    )[1]
    files = dict.fromkeys(name for name in listed.splitlines() if not name.startswith("examples/"))
    project.write({name: (ROOT / name).read_bytes() for name in files if (ROOT / name).is_file()})
    project.write({"examples/protocol/x": "", "examples/agents-fleet/x": ""})
    project.commit({"trueup.toml": 'instructions.include = ["/README.md", "/docs/"]'})
    assert project.found("--select", "dead-link,dead-anchor,wrong-case") == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_page_on_instructions_shows_real_output(project):
    project.commit(START)
    project.move("src/store.py", "src/db/store.py")
    assert project.run("--staged").out in INSTRUCTIONS.read_text()


EXAMPLE_FILES = {
    ".nvmrc": "20\n",
    "docs/style.md": "# Style\n\n## Naming\n\nBe plain.\n",
    "package.json": '{"scripts": {"lint": "eslint ."}}\n',
    "scripts/format.sh": "echo formatted\n",
    "src/api/cart.ts": "export const cart = []\n",
}


@pytest.mark.parametrize("text", snippets("console", pages=[INSTRUCTIONS]))
def test_the_examples_of_instructions_give_their_findings(project, text):
    steps = r"(?s)\$ cat (\S+)\n(.*?)\$ (.*?)\n\$ trueup (.*?)\n(.*)"
    path, content, change, arguments, finding = re.fullmatch(steps, text).groups()
    project.write({**EXAMPLE_FILES, path: content})
    (project.path / "scripts/format.sh").chmod(0o755)
    project.commit()
    assert shell("bash", "-c", change, cwd=project.path) == (0, "")
    assert finding in project.run(*arguments.split()).out


@pytest.mark.usefixtures("on_path")
def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text()
    folder, statuses, log = tmp_path, [], ""
    for language, text in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page):
        if language == "sh":
            status, log = shell("bash", "-ec", text, cwd=folder)
            statuses.append(status)
            folder = tmp_path / "shop"
        else:
            assert text in log
    # The commit of the move is stopped, and so is the branch.
    assert statuses == [0, 0, 1, 0, 1]


WORKFLOW = ".github/workflows/a.yml"
OWN_WORKFLOWS = [
    pytest.param(p.read_text(), id=p.name) for p in sorted(ROOT.glob(".github/workflows/*"))
]


@pytest.mark.parametrize("text", [*snippets("yaml", "\njobs:"), *OWN_WORKFLOWS])
def test_workflows_pass_actionlint(project, text):
    # As a local action, its inputs and outputs are checked too.
    local = text.replace("OWNER/trueup@REV", "./")
    project.write({WORKFLOW: local, "action.yml": (ROOT / "action.yml").read_text()})
    assert shell(program("actionlint"), cwd=project.path) == (0, "")


@pytest.mark.parametrize("text", [*snippets("yaml", "\njobs:"), *OWN_WORKFLOWS])
@pytest.mark.parametrize(
    "checker", ["check-jsonschema --builtin-schema vendor.github-workflows", "zizmor --offline"]
)
def test_workflows_fit_their_schema_and_are_safe(project, text, checker):
    name, *arguments = checker.split()
    project.write({WORKFLOW: text.replace("@REV", f"@{RELEASE}")})
    status, log = shell(program(name), *arguments, WORKFLOW, cwd=project.path)
    assert status == 0, log


@pytest.mark.parametrize("text", snippets("yaml", "  hooks:"))
def test_hook_snippets_name_real_hooks(text):
    known = {hook["id"] for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
    assert set(re.findall(r"- id: (\S+)", text)) <= known
    assert yaml.safe_load(text)


@pytest.mark.parametrize("text", snippets("toml", "# trueup.toml"))
def test_configurations_pass_trueup_and_the_published_schema(project, text):
    jsonschema.validate(
        tomli.loads(text), json.loads((ROOT / "schemas/config.schema.json").read_text())
    )
    project.commit({"trueup.toml": text})
    assert project.run("--only", "instructions").status == 0


GENERAL_PAGES = [ROOT / f"docs/{name}.md" for name in ("command-line", "configuration", "hooks")]


@pytest.mark.usefixtures("on_path")
@pytest.mark.parametrize("text", snippets("sh", pages=GENERAL_PAGES))
def test_commands_run(project, text):
    project.commit(START)
    project.move("src/store.py", "src/db/store.py")
    for line in text.splitlines():
        status, log = shell("bash", "-c", line, cwd=project.path)
        assert status == 0 or (status == 1 and "error" not in log), log


@pytest.mark.usefixtures("on_path")
@pytest.mark.parametrize("text", snippets("yaml", "codequality"))
def test_the_gitlab_job_is_valid_and_runs(tmp_path, text):
    project = Project(tmp_path / "project")
    base = project.commit({**START, ".gitlab-ci.yml": text})
    schema = "--builtin-schema", "vendor.gitlab-ci"
    assert shell(program("check-jsonschema"), *schema, project.path / ".gitlab-ci.yml")[0] == 0
    project.commit({"src/store.py": None})
    job = yaml.safe_load(text)["trueup"]
    script = "\n".join(job["script"])
    assert (
        shell("bash", "-ec", script, cwd=project.path, CI_MERGE_REQUEST_DIFF_BASE_SHA=base)[0] == 1
    )
    assert len(json.loads(project.read(job["artifacts"]["reports"]["codequality"]))) == 1
