"""Claims that were true when they were written: names, versions, dependencies and managers."""

import json
import os
import tempfile
import time
from contextlib import closing

import pytest

from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo import timeline
from trueup.repo.repository import Repository

CART = "class CartStore:\n    def total(self):\n        return 1\n"
BASKET = CART.replace("Cart", "Basket")


def package(**fields):
    return json.dumps({"name": "shop", **fields}, indent=2)


def crate(name):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\npublish = false\n'


def program(*lines):
    return {"pyproject.toml": '[project]\nname = "shop"\n', "cli.py": "\n".join(lines) + "\n"}


NPM = {"package.json": package(scripts={"build": "x"}), "package-lock.json": "{}"}
TO_PNPM = {"package-lock.json": None, "pnpm-lock.yaml": "lockfileVersion: '9.0'\n"}
JEST = {"package.json": package(devDependencies={"jest": "29.0.0"})}
NO_JEST = {"package.json": package()}
NODE_20, NODE_24 = {".nvmrc": "20.11.0\n"}, {".nvmrc": "24.2.0\n"}

# The text, the files that bear it out, the edit that ends that, the rule, and the mended text.
ENDED = [
    (
        "Use `CartStore`.",
        {"a.py": CART},
        {"a.py": BASKET},
        "removed-identifier",
        "Use `BasketStore`.",
    ),
    (
        "Use `CartStore`.",
        {"a.py": CART},
        {"a.py": None, "b.py": BASKET},
        "removed-identifier",
        "Use `BasketStore`.",
    ),
    (
        "Use `CartStore`.",
        {"a.py": CART},
        {"a.py": "class Mailer:\n    port = 25\n"},
        "removed-identifier",
        None,
    ),
    (
        "Use `CartStore`.",
        {"a.py": CART},
        {"a.py": "# CartStore was here.\n"},
        "removed-identifier",
        None,
    ),
    (
        "通过 `CartStore` 读取。",
        {"a.py": CART},
        {"a.py": BASKET},
        "removed-identifier",
        "通过 `BasketStore` 读取。",
    ),
    (
        "Set `pool_size`.",
        {"a.yaml": "pool_size: 3\n"},
        {"a.yaml": "max_links: 3\n"},
        "removed-identifier",
        "Set `max_links`.",
    ),
    (
        "Run `SHOP_DB=x make`.",
        {"a.go": 'x(os.Getenv("SHOP_DB"))\n'},
        {"a.go": 'x(os.Getenv("SHOP_URL"))\n'},
        "removed-variable",
        "Run `SHOP_URL=x make`.",
    ),
    (
        "Run `shop --force`.",
        program('p.add_argument("--force")'),
        program('p.add_argument("--yes")'),
        "removed-option",
        "Run `shop --yes`.",
    ),
    (
        "Run `shop sync`.",
        program('p.add_parser("sync")'),
        program('p.add_parser("pull")'),
        "removed-option",
        "Run `shop pull`.",
    ),
    (
        "`retries` (default: `3`)",
        {"a.py": "retries = 3\n"},
        {"a.py": "retries = 5\n"},
        "changed-value",
        "`retries` (default: `5`)",
    ),
    ("We use Node.js 20.", NODE_20, NODE_24, "stale-version", "We use Node.js 24."),
    (
        "- Go 1.22+",
        {"go.mod": "module a\ngo 1.22\n"},
        {"go.mod": "module a\ngo 1.24.1\n"},
        "stale-version",
        "- Go 1.24+",
    ),
    (
        "Built on `python:3.11-slim`.",
        {"Dockerfile": "FROM python:3.11-slim\n"},
        {"Dockerfile": "FROM python:3.13-slim\n"},
        "stale-version",
        "Built on `python:3.13-slim`.",
    ),
    (
        "- React 18",
        {"package.json": package(dependencies={"react": "^18.2.0"})},
        {"package.json": package(dependencies={"react": "^19.0.0"})},
        "stale-version",
        "- React 19",
    ),
    ("Write tests with Jest.", JEST, NO_JEST, "removed-dependency", None),
    (
        "Run `cargo test -p kit-a`.",
        {"a/Cargo.toml": crate("kit-a")},
        {"a/Cargo.toml": crate("kit-b")},
        "removed-dependency",
        "Run `cargo test -p kit-b`.",
    ),
    ("Run `npm run build`.", NPM, TO_PNPM, "changed-package-manager", "Run `pnpm run build`."),
    ("Run `npm install --omit=dev`.", NPM, TO_PNPM, "changed-package-manager", None),
    (
        "Run `poetry run pytest -q`.",
        {"poetry.lock": "a"},
        {"poetry.lock": None, "uv.lock": "b"},
        "changed-package-manager",
        "Run `uv run pytest -q`.",
    ),
]

STILL_TRUE = [
    ("Use `OrderedDict`.", {"a.py": "from collections import OrderedDict\n"}, {"a.py": "\n"}),
    ("Use `CartStore`.", {"a.py": CART}, {"a.py": "from carts import CartStore\n"}),
    ("Use `CartStore`.", {"a.py": CART}, {"a.py": "\n", "b.py": CART}),
    ("Never use `CartStore`.", {"a.py": CART}, {"a.py": BASKET}),
    ("`CartStore` will become `BasketStore`.", {"a.py": CART}, {"a.py": BASKET}),
    ("Run `git push --force`.", program('p.add_argument("--force")'), program("")),
    ("```js\nconst loadRows = 1;\n```", {"a.js": "function loadRows() {}\n"}, {"a.js": "\n"}),
    ("The fetch API arrived in Node 20.", NODE_20, NODE_24),
    ("Node 20+ will do.", NODE_20, NODE_24),
    ("Their server runs Node 18.", NODE_20, NODE_24),
    ("Use Node 20 or 24.", NODE_20, NODE_24),
    ("Never import `jest`.", JEST, NO_JEST),
    ("Write tests with Jest.", JEST, {**NO_JEST, "web/package.json": JEST["package.json"]}),
    ("Open pull requests.", {"requirements.txt": "requests\n"}, {"requirements.txt": "httpx\n"}),
    ("Run `npm install -g pnpm`.", NPM, TO_PNPM),
    ("Users run `npm install shop`.", NPM, TO_PNPM),
    ("Run `cd web && npm ci`.", {**NPM, "web/package-lock.json": "{}"}, TO_PNPM),
]


@pytest.mark.parametrize(("text", "files", "edit", "rule", "mended"), ENDED)
def test_a_change_and_a_full_check_find_what_ended(project, text, files, edit, rule, mended):
    project.commit({"AGENTS.md": f"{text}\n", **files})
    project.stage(edit)
    (staged,) = project.findings("--staged", "--only", "instructions")
    commit = project.commit()
    project.commit({"notes": "Later."})
    (found,) = project.findings("--only", "instructions")
    assert staged["rule"] == found["rule"] == f"instructions/{rule}"
    assert "in this change" in staged["message"]
    assert f"in {commit[:7]}" in found["message"]
    assert staged["patch"] == found["patch"]
    assert bool(found["patch"]) == bool(mended)
    if mended:
        project.apply(found["patch"])
        assert project.read("AGENTS.md") == f"{mended}\n"
        assert project.found("--only", "instructions") == []


@pytest.mark.parametrize(("text", "files", "edit"), STILL_TRUE)
def test_a_true_sentence_is_left_alone(project, text, files, edit):
    project.commit({"AGENTS.md": f"{text}\n", **files})
    project.stage(edit)
    assert project.found("--staged", "--only", "instructions") == []
    assert project.found("--only", "instructions") == []


def test_a_line_that_was_written_afterwards_knew(project):
    project.commit({"AGENTS.md": "Be brief.\n", "a.py": CART})
    project.commit({"a.py": BASKET})
    project.commit({"AGENTS.md": "Früher gab es `CartStore`.\n"})
    assert project.found() == []
    assert "not true when written" in str(project.run("--verbose"))


def test_a_line_keeps_its_age_through_an_edit_and_a_new_file_name(project):
    project.commit({"CLAUDE.md": "Read carts through `CartStore`.\n", "a.py": CART})
    project.commit({"a.py": BASKET})
    project.commit({"CLAUDE.md": "- Read all carts through `CartStore`.\n"})
    project.move("CLAUDE.md", "AGENTS.md")
    project.commit()
    assert project.found() == [("removed-identifier", "CartStore")]


def test_the_commit_is_the_one_that_removed_a_name_and_not_the_one_that_moved_it(
    project, monkeypatch
):
    monkeypatch.setattr(timeline, "_BATCH", 2)
    project.commit({"AGENTS.md": "Use `CartStore`.\n", "a.py": CART})
    project.commit({"a.py": "\n", "b.py": CART})
    project.commit({"b.py": CART + "x = 1\n"})
    commit = project.commit({"b.py": "x = 1\n"})
    project.commit({"b.py": "x = 2\n"})
    for _ in ("cold", "from the cache"):
        (found,) = project.findings()
        assert found["message"] == f"the name `CartStore` was removed from `b.py` in {commit[:7]}"


def test_earlier_runs_change_no_finding_as_commits_arrive_and_go(project, tmp_path, monkeypatch):
    page = "Use `CartStore`.\nWe test with Jest.\nThen `BasketStore` is used.\n"
    name, dependency = ("removed-identifier", "CartStore"), ("removed-dependency", "Jest")

    def check(*expected):
        warm = project.report("--verbose")
        assert sorted(project.found()) == sorted(expected)
        with monkeypatch.context() as patch:
            patch.setenv("TRUEUP_CACHE_DIR", tempfile.mkdtemp(dir=tmp_path))
            assert project.report("--verbose") == warm

    project.commit({"CLAUDE.md": page, "a.py": CART, **JEST})
    project.commit({"a.py": CART + "x = 1\n", "package.json": JEST["package.json"] + "\n"})
    project.move("CLAUDE.md", "AGENTS.md")
    fork = project.commit()
    check()
    project.commit({"a.py": "x = 1\n"})
    check(name)
    project.write(NO_JEST)
    check(name, dependency)
    project.commit({"AGENTS.md": page + "\nMore.\n"})
    check(name, dependency)
    project.git("reset", "-q", "--hard", fork)
    project.commit(NO_JEST)
    check(dependency)
    project.commit(JEST)
    check()


@pytest.mark.parametrize(
    ("script", "is_reported"),
    [
        ('RUN_DIR="out/$ID"\nmkdir -p "${RUN_DIR}"', False),
        ("RUN_DIR=out shop build", True),
        ("export RUN_DIR=out\nshop build $RUN_DIR", True),
        ("ls $RUN_DIR", True),
    ],
)
def test_a_variable_that_a_page_sets_and_reads_is_its_own(project, script, is_reported):
    code = 'import os\nos.environ["RUN_DIR"]\n'
    project.commit({"AGENTS.md": f"```sh\n{script}\n```\n", "a.py": code})
    project.commit({"a.py": "x = 1\n"})
    assert (("removed-variable", "RUN_DIR") in project.found()) is is_reported


def test_text_that_git_does_not_see_gives_no_line_its_age(project):
    project.commit({"CLAUDE.md": "Read carts through `CartStore`.\n", "a.py": CART})
    project.commit({"a.py": BASKET})
    project.move("CLAUDE.md", "AGENTS.md")
    project.commit()
    project.git("update-index", "--skip-worktree", "AGENTS.md")
    project.write({"AGENTS.md": "Other words,\non `CartStore`.\n"})
    assert project.found() == []
    project.git("update-index", "--no-skip-worktree", "AGENTS.md")
    project.git("checkout", "AGENTS.md")
    assert project.found() == [("removed-identifier", "CartStore")]


def test_a_manifest_that_is_edited_during_a_run_is_not_cached_as_committed(project):
    project.commit({"AGENTS.md": "We test with Jest.\n", **JEST})
    project.commit(NO_JEST)
    with closing(Repository.open(project.path)) as repo:
        target = repo.whole()
        assert target.tree.entries
        project.write(JEST)
        os.utime(project.path / "package.json", ns=(time.time_ns(),) * 2)
        assert not run(target, Request()).findings
    project.git("checkout", "package.json")
    assert project.found() == [("removed-dependency", "Jest")]


def test_a_new_base_class_is_not_taken_for_a_moved_class(project):
    body = "".join(f"  def part{number}; {number}; end\n" for number in range(20)) + "end\n"
    old = {"ui/dialog_view.rb": f"class DialogView < Kit::Base\n{body}"}
    project.commit({"AGENTS.md": "Render a `DialogView`.\n", **old})
    new = {
        "ui/ds/dialog.rb": f"class DS::Dialog < ShopView\n{body}",
        "ui/shop_view.rb": "class ShopView < Kit::Base\nend\n",
    }
    project.commit(dict.fromkeys(old) | new)
    (finding,) = project.findings()
    assert "was removed" in finding["message"]


def test_an_edit_that_is_not_staged_counts_in_a_full_check(project):
    project.commit({"AGENTS.md": "Use `CartStore`.\n", "a.py": CART})
    project.write({"a.py": BASKET})
    assert project.found() == [("removed-identifier", "CartStore")]


def test_old_debt_is_not_the_next_changes(project):
    project.commit(
        {"AGENTS.md": "We use Node 20.\n\n- Go 1.20+\n", "go.mod": "go 1.22\n", **NODE_20}
    )
    project.commit(NODE_24)
    project.stage({".nvmrc": "25\n", "go.mod": "go 1.23\n"})
    assert project.found("--staged") == []
    assert project.found() == [("stale-version", "node 20"), ("stale-version", "go 1.20")]


def test_a_features_floor_is_not_the_projects(project):
    text = "Requires Python 3.9+.\n\nPrefer the unions of Python 3.10+.\n"
    project.commit({"AGENTS.md": text, "pyproject.toml": '[project]\nrequires-python = ">=3.12"\n'})
    assert project.found() == [("stale-version", "python 3.9")]


def test_a_range_is_not_rewritten_to_run_backwards(project):
    pins = '[project]\nrequires-python = ">=3.{}"\n'
    project.commit({"AGENTS.md": "Python 3.9-3.11\n", "pyproject.toml": pins.format(9)})
    project.commit({"pyproject.toml": pins.format(12)})
    assert [found["patch"] for found in project.findings()] == [None]


def test_a_value_is_that_of_the_file_that_its_line_names(project):
    files = dict.fromkeys(("a.yaml", "b.yaml"), "retry: 2\n")
    project.commit({"AGENTS.md": "`a.yaml` has `retry: 2`.\n\n`b.yaml` has `retry: 2`.\n", **files})
    project.stage({"b.yaml": "retry: 1\n"})
    assert [(f["line"], f["subject"]) for f in project.findings("--staged")] == [(3, "retry = 2")]


@pytest.mark.parametrize("count", [3, 10, 60])
def test_the_search_is_right_for_few_names_and_for_many(project, count):
    """The search changes its method with the number of names that it has yet to find."""
    names = [f"load_rows{number}" for number in range(count)]
    files = {f"{name[5:]}.py": f"def {name}():\n    pass\n" for name in names}
    project.commit({"AGENTS.md": "".join(f"- Call `{name}`.\n" for name in names), **files})
    project.commit({"rows0.py": None, "rows1.py": None, "test_rows.py": "load_rows1()\n"})
    assert project.found("--only", "instructions") == [("removed-identifier", "load_rows0")]


@pytest.mark.parametrize("flags", [["--staged"], []])
@pytest.mark.parametrize(
    ("locked", "expected"), [("rubocop", []), ("rake", [("removed-dependency", "rubocop")])]
)
def test_a_tool_that_another_package_installs_still_runs(project, flags, locked, expected):
    lock = f"GEM\n  remote: https://gems.example/\n  specs:\n    {locked} (1.0.0)\n"
    project.commit({"AGENTS.md": "Run `bundle exec rubocop`.\n", "Gemfile": 'gem "rubocop"\n'})
    project.stage({"Gemfile": 'gem "house-style"\n', "Gemfile.lock": lock})
    assert project.found(*flags) == expected
