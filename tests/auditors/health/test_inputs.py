"""Skipping work for speed changes no finding."""

from contextlib import closing

import pytest

from tests.auditors.health.samples import SERVICE, TOKEN, lines, without
from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo.repository import Repository


@pytest.mark.parametrize(
    ("staged", "rules"),
    [
        (True, ["secret", "long-file"]),
        (False, ["secret", "long-file", "end-of-life", "no-container", "no-error-handling"]),
    ],
)
def test_the_findings_are_the_same_without_shortcuts(project, staged, rules):
    project.commit(without(SERVICE, "Dockerfile") | {"tools/requirements.txt": "django==2.2.0\n"})
    project.stage({"a.ts": f'const token = "{TOKEN}";\n' + lines(300)})
    for shortcuts in (True, False):
        with closing(Repository.open(str(project.path))) as repo:
            request = Request(auditors=("health",), shortcuts=shortcuts)
            found = run(repo.target(staged=staged), request).findings
        assert sorted(each.rule for each in found) == sorted(f"health/{rule}" for rule in rules)


@pytest.mark.parametrize("value", ["1" * 5000, "[" * 100_000 + "]" * 100_000], ids=["long", "deep"])
@pytest.mark.parametrize(
    ("path", "text", "check"),
    [
        ("package.json", '{"a": VALUE}', "dependencies"),
        ("Cargo.toml", "a = VALUE", "dependencies"),
        ("tsconfig.json", '{"a": VALUE}', "type_safety"),
    ],
)
def test_a_value_beyond_the_parser_leaves_one_check_unknown(audit, path, text, check, value):
    report = audit({"a.ts": "f();\n", path: text.replace("VALUE", value)})
    assert report["checks"][check]["status"] == "unknown"
