"""Task runners beyond npm, Make, just and Task, and commands that start others."""

import pytest

MISE = '[tasks.lint]\nrun = "ruff check"\nalias = "l"\n'
NOX = "import nox\n\n@nox.session(python=['3.12'])\ndef lint(session):\n    session.run('ruff')\n"
RAKE = "namespace :code do\n  desc 'Check'\n  task lint: :environment do\n    sh 'x'\n  end\nend\n"
RUNNERS = [
    ("mise run lint", {"mise.toml": MISE}),
    ("mise lint", {".config/mise/config.toml": MISE}),
    ("mise run code:lint", {"mise.toml": "", "mise-tasks/code/lint.sh": "ruff check\n"}),
    (
        "mise r lint",
        {"mise.toml": '[task_config]\nincludes = ["jobs.toml"]\n', "jobs.toml": 'lint = "x"\n'},
    ),
    ("uv run poe lint", {"pyproject.toml": '[tool.poe.tasks]\nlint = "ruff check"\n'}),
    ("tox -e py312,lint", {"tox.ini": "[testenv:lint]\ncommands = ruff check\n"}),
    ("uvx tox run -e lint", {"tox.toml": '[env.lint]\ncommands = [["ruff"]]\n'}),
    ("python -m nox -s lint -- src", {"noxfile.py": NOX}),
    ("hatch run qa:lint", {"pyproject.toml": '[tool.hatch.envs.qa.scripts]\nlint = "ruff"\n'}),
    ("uv run --with x lint", {"pyproject.toml": '[project.scripts]\nlint = "a:main"\n'}),
    ("shop-lint --all", {"pyproject.toml": '[project.scripts]\nshop-lint = "a:main"\n'}),
    ("poe api-lint", {"pyproject.toml": '[tool.poe.tasks]\napi-lint = "ruff check"\n'}),
    ("composer lint", {"composer.json": '{"scripts": {"lint": ["phpcs"]}}'}),
    ("bundle exec rake code:lint", {"Rakefile": RAKE}),
    ("bin/rails code:lint", {"Rakefile": "", "bin/rails": "", "lib/tasks/code.rake": RAKE}),
    ("mise exec node@22 -- npm run lint", {"package.json": '{"scripts": {"lint": "x"}}'}),
    ("uv run --directory api make lint", {"api/Makefile": "lint:\n\truff check\n"}),
]


@pytest.mark.parametrize(("command", "files"), RUNNERS, ids=[command for command, _ in RUNNERS])
def test_a_renamed_task_fails_and_is_mended(project, command, files):
    project.commit({"AGENTS.md": f"Run `{command}`.\n", **files})
    assert project.found() == []
    renamed = {path.replace("lint", "vet"): t.replace("lint", "vet") for path, t in files.items()}
    project.stage(dict.fromkeys(files) | renamed)
    assert [finding["fails"] for finding in project.findings("--staged")] == [True]
    commit = project.commit()
    project.commit({path: text + "\n" for path, text in list(renamed.items())[:1]})
    (finding,) = project.findings()
    assert finding["message"].endswith(f"vet` in {commit[:7]}")
    project.mend()
    assert project.read("AGENTS.md") == f"Run `{command.replace('lint', 'vet')}`.\n"


FILES = {
    "mise.toml": MISE,
    "noxfile.py": NOX,
    "Rakefile": RAKE,
    "Makefile": "lint:\n\tx\ntest:\n\tx\n",
    "composer.json": "{}",
    "tox.ini": "[tox]\nenvlist = py{311,312}-django{42,50}\n[testenv]\ndeps =\n  docs: sphinx\n",
    "pyproject.toml": '[tool.poe.tasks]\nlint = "x"\n',
    "package.json": '{"devDependencies": {"typescript": "5"}}',
}


@pytest.mark.parametrize(
    "command",
    ["mise run e2e", "poe e2e", "tox -e e2e", "nox -s e2e", "composer run e2e", "pnpm test:e2e"],
)
def test_a_task_that_never_existed_is_minor(project, command):
    project.commit({"AGENTS.md": f"```sh\n{command}\n```\n", **FILES})
    assert [(f["subject"], f["fails"]) for f in project.findings()] == [(command, False)]


def test_what_a_runner_finds_by_itself_is_left_alone(project):
    commands = (
        "mise install; mise run l; tox -e py312-django50,docs,3.13; nox -s lint-3.12; pnpm tsc;"
        "rake db:migrate; hatch run pytest; uv run pytest; composer normalize; make lint/test"
    )
    project.commit({"AGENTS.md": f"```sh\n{commands}\n```\n", **FILES})
    assert project.found() == []


@pytest.mark.parametrize(
    ("command", "path", "text"),
    [
        ("mise run a", "mise.toml", "tasks = 3"),
        ("nox -s a", "noxfile.py", "def ("),
        ("poe a", "pyproject.toml", "[tool"),
    ],
)
def test_a_broken_file_is_a_note(project, command, path, text):
    project.commit({"AGENTS.md": f"Run `{command}`.\n", path: text})
    report = project.report()
    assert (report["findings"], path in report["notes"][0]) == ([], True)
