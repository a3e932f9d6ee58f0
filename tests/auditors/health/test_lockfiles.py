"""Each format gives the exact version of a direct runtime dependency, and of no other."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.auditors.health.samples import PUBLIC_REGISTRY, dumps, statuses
from trueup.facts.file_kinds import FileKinds
from trueup.facts.packages.index import PackageIndex
from trueup.model.advisories import Origin
from trueup.repo.folder import MemoryTree

PACKAGE = {"package.json": dumps(dependencies={"lib": "^1.0.0"})}
PROJECTS = Path(__file__).with_name("lockfiles.toml").read_text(encoding="utf-8")
FORMATS = tomllib.loads(PROJECTS.replace("REGISTRY", PUBLIC_REGISTRY))


def read(files, encode=str.encode):
    tree = MemoryTree({path: encode(text) for path, text in files.items()})
    index = PackageIndex(FileKinds(tree, {}, lambda path: False), ())
    uses = [use for manifest in index.manifests for use in index.uses(manifest)]
    core = [use for use in uses if use.dependency.runtime and not use.dependency.indirect]
    releases = [each for use in core for each in use.releases if each.origin <= Origin.UNSURE]
    return [(each.name[-3:], each.version) for each in releases], index.broken


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format(name, encoding):
    newline = "\n" if encoding == "utf-8" else "\r\n"
    found = read(FORMATS[name], lambda text: text.replace("\n", newline).encode(encoding))
    assert found == ([("lib", "1.2.3")], {})


@settings(max_examples=400)
@given(st.sampled_from(sorted(FORMATS)), st.data())
def test_damage_never_raises(name, data):
    files = dict(FORMATS[name])
    path = data.draw(st.sampled_from(sorted(files)))
    start, length = data.draw(st.integers(0, len(files[path]))), data.draw(st.integers(0, 12))
    junk = data.draw(st.sampled_from(["", "[]", "1", '"', "{", "\n", ":", "null", "@", " "]))
    files[path] = files[path][:start] + junk + files[path][start + length :]
    assert set(read(files)[1]) <= set(files)


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("package.json", '{\n"name": }', "not valid JSON (line 2)"),
        ("package.json", '{"dependencies": ["a"]}', "wrong type"),
        ("package.json", "[" * 100_000, "nests too deeply"),
        ("yarn.lock", "a@1:\n<<<<<<< HEAD\n", "merge conflict at line 2"),
        ("pnpm-lock.yaml", "not a lockfile\n", "line 1"),
        ("bun.lockb", "\0", "binary"),
        ("pyproject.toml", "[project\n", "not valid TOML"),
        ("requirements.txt", "flask=1.0\n", "line 1 is not a requirement"),
        ("go.mod", "module a\nrequire (\n", "never closed"),
        ("pom.xml", "<project>", "not valid XML"),
        ("a.csproj", '<!DOCTYPE a [<!ENTITY b "c">]><a/>', "entities"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_does_not_parse_makes_the_check_unknown(audit, path, text, cause):
    report = audit(PACKAGE | {"index.js": "run();\n", path: text})
    evidence = report["checks"]["dependencies"]["evidence"][0]
    assert (statuses(report)["dependencies"], evidence["path"]) == ("unknown", path)
    assert cause in evidence["message"]
    assert "partial" in report["summary"]
