"""Languages and roles."""

import pytest

from trueup.facts.file_kinds import FileKinds, is_test, language_of
from trueup.repo.folder import MemoryTree

AROUND = {
    "package.json": "{}",
    "web/package.json": "{}",
    "web/build/package.json": "{}",
    "web/components.json": '{"aliases": {}}',
    "site/manage.py": "",
    "apps/examples/one/package.json": "{}",
    ".gitattributes": "made/** linguist-generated\nvendor/ours/** -linguist-vendored\n",
}
ROLES = {
    "source": """src/aspect-ratio.tsx src/contest.py a/b/c/d/e/f/deep.go web/build/run.js
        src/build/a.ts src/main/java/org/samples/test/A.java src/examples/a.py
        vendor/ours/a.go src/components/ui/a.tsx templates/a.js""",
    "vendored": "node_modules/a/a.js vendor/a.go web/src/components/ui/button.tsx",
    "built": "build/a.js web/dist/a.js a.min.js",
    "generated": "a.gen.ts a.pb.go made/a.py",
    "fixture": "tests/fixtures/a.py a/testdata/a.go fixtures/a.py",
    "example": "examples/a.py web/samples/a.ts apps/examples/one/a.ts a.stories.tsx mine/a.py",
    "test": "a.spec.ts a_test.go tests/a.py src/test/java/A.java A.Tests/A.cs",
    "migration": "app/migrations/0001.py db/migrate/1.rb",
    "configuration": "vite.config.ts .eslintrc.js setup.py site/shop/settings.py a.d.ts a.yaml",
}


@pytest.mark.parametrize("role", ROLES)
def test_roles(role):
    paths = ROLES[role].split()
    files = AROUND | dict.fromkeys(paths, "a\n")
    tree = MemoryTree({path: text.encode() for path, text in files.items()})
    kinds = FileKinds(tree, [("example", ["mine/"])], lambda path: False)
    assert {path: kinds.role(path) for path in paths} == dict.fromkeys(paths, role)


def test_the_path_alone_tells_a_test():
    assert all(map(is_test, [*ROLES["test"].split(), "spec/a.rb", "lib/UserTest.java"]))
    others = ["src/aspect-ratio.tsx", "src/contest.py", "Latest.java", "specimen/a.py"]
    assert not any(map(is_test, [*others, "src/mocks/store.py", "specs/a.py"]))


def test_the_path_alone_tells_the_language():
    found = {"a/b.PY": "Python", "a.astro": "TypeScript", "a.blade.php": None, "v1.go/c": None}
    assert {path: language_of(path) for path in found} == found
