"""Each language's strictness, and the patch for a tsconfig."""

import pytest

from tests.auditors.health.samples import dumps, lines, of_rule, statuses

STRICT, LAX = (dumps(compilerOptions={"strict": value}) for value in (True, False))
TYPED, UNTYPED = "def f(a: int = g(1)):\n    pass\n", "def f(a={1: 2}):\n    pass\n"
NULLABLE = "<Project><PropertyGroup><Nullable>{}</Nullable></PropertyGroup></Project>"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "fail"),
        (
            {"tsconfig.json": '{ // why\n "compilerOptions": { /* on */ "strict": true, },\n}'},
            "pass",
        ),
        ({"tsconfig.json": '{ "compilerOptions": {\n // "strict": true\n} }'}, "fail"),
        ({"tsconfig.json": dumps(extends="./base"), "base.json": STRICT}, "pass"),
        ({"tsconfig.json": dumps(extends=["./a", "./b"]), "a.json": LAX, "b.json": STRICT}, "pass"),
        ({"tsconfig.json": dumps(extends=["./b", "./a"]), "a.json": LAX, "b.json": STRICT}, "fail"),
        (
            {
                "tsconfig.json": dumps(extends="@shop/config/base"),
                "tools/package.json": dumps(name="@shop/config", exports={"./base": "./ts.json"}),
                "tools/ts.json": STRICT,
            },
            "pass",
        ),
        (
            {
                "tsconfig.json": dumps(
                    files=[], references=[{"path": "./n.json"}, {"path": "./a.json"}]
                ),
                "n.json": dumps(include=["vite.config.ts"]),
                "a.json": dumps(include=["src"], compilerOptions={"strict": True}),
            },
            "pass",
        ),
        ({"tsconfig.json": STRICT, "src/tsconfig.json": LAX}, "fail"),
        ({"tsconfig.json": dumps(extends="@tsconfig/node24")}, "unknown"),
        (
            {"tsconfig.json": dumps(extends="@tsconfig/node24", compilerOptions={"strict": True})},
            "pass",
        ),
        ({"tsconfig.json": dumps(extends="./tsconfig.json")}, "unknown"),
        ({"tsconfig.json": "{ nonsense"}, "unknown"),
        ({"tsconfig.json": ""}, "fail"),
        (
            {
                "tsconfig.json": "{}",
                "package.json": dumps(devDependencies={"typescript": "^6.0.0"}),
            },
            "pass",
        ),
        (
            {"tsconfig.json": LAX, "package.json": dumps(devDependencies={"typescript": "^6.0.0"})},
            "fail",
        ),
        (
            {
                "tsconfig.json": "{}",
                "package.json": dumps(devDependencies={"typescript": "^5.9.0"}),
            },
            "fail",
        ),
    ],
)
def test_typescript(audit, files, expected):
    assert statuses(audit({"src/a.ts": "f();\n"} | files))["type_safety"] == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.js": "f();\n", "tsconfig.json": STRICT}, "fail"),
        ({"a.js": "f();\n", "jsconfig.json": dumps(compilerOptions={"checkJs": True})}, "pass"),
        ({"a.js": "// @ts-check\nf();\n"}, "pass"),
        ({"a.py": TYPED}, "fail"),
        ({"a.py": UNTYPED, "pyproject.toml": "[tool.mypy]\nstrict = true\n"}, "pass"),
        ({"a.py": UNTYPED, "pyproject.toml": "[tool.mypy]\n[tool.other]\nstrict = true\n"}, "fail"),
        ({"a.py": UNTYPED, "pyrightconfig.json": '{"typeCheckingMode": "strict"}'}, "pass"),
        ({"a.py": UNTYPED, "Makefile": "check:\n\tmypy --strict .\n"}, "pass"),
        (
            {"api2/a.py": UNTYPED, "api2/setup.py": "", "api/Makefile": "a:\n\tmypy --strict"},
            "fail",
        ),
        ({"deno.site/a.ts": "f();\n", "deno.site/tsconfig.json": "{}"}, "fail"),
        ({"jsconfig-lint/a.ts": "f();\n", "jsconfig-lint/tsconfig.json": STRICT}, "pass"),
        ({"a.py": TYPED * 2 + UNTYPED, "mypy.ini": "[mypy]\n"}, "pass"),
        ({"a.py": TYPED + UNTYPED, "requirements-dev.txt": "mypy\n"}, "fail"),
        ({"a.py": TYPED, "pyproject.toml": "[tool.mypy\n"}, "unknown"),
        ({"A.cs": "F();\n", "A.csproj": "<Project/>"}, "fail"),
        (
            {
                "s/A.cs": "F();\n",
                "s/A.csproj": "<Project/>",
                "Directory.Build.props": NULLABLE.format("enable"),
            },
            "pass",
        ),
        ({"a.php": "<?php f();\n"}, "fail"),
        ({"a.php": "<?php\ndeclare(strict_types=1);\n"}, "pass"),
        ({"a.php": "<?php f();\n", "phpstan.neon": ""}, "pass"),
        ({"a.rb": "f\n"}, "fail"),
        ({"a.rb": "f\n", "sorbet/config": "."}, "pass"),
        ({"a.go": "package a\n", "a.rs": "\n", "A.java": "\n", "a.kt": "\n"}, "pass"),
        ({"a.go": lines(81), "a.py": lines(19)}, "pass"),
        ({"a.go": lines(80), "a.py": lines(20)}, "fail"),
        ({"a.sh": "true\n"}, "not_applicable"),
    ],
)
def test_other_languages(audit, files, expected):
    assert statuses(audit(files))["type_safety"] == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (LAX, STRICT),
        ("{}", '{ "compilerOptions": { "strict": true } }'),
        ('{"compilerOptions": {"a": 1}}', '{"compilerOptions": {"strict": true,"a": 1}}'),
        (
            '{\r\n\t"compilerOptions": {\r\n\t\t// "strict": false\r\n\t\t"a": 1\r\n\t}\r\n}',
            '{\r\n\t"compilerOptions": {\r\n\t\t"strict": true,\r\n'
            '\t\t// "strict": false\r\n\t\t"a": 1\r\n\t}\r\n}',
        ),
        (
            '{\n  "include": []\n}\n',
            '{\n  "compilerOptions": { "strict": true },\n  "include": []\n}\n',
        ),
        (
            '{"ts-node": {"compilerOptions": {}}, "compilerOptions": {}}',
            '{"ts-node": {"compilerOptions": {}}, "compilerOptions": { "strict": true }}',
        ),
        (
            '{"compilerOptions": {"plugins": [{"strict": false}], "strict": false}}',
            '{"compilerOptions": {"plugins": [{"strict": false}], "strict": true}}',
        ),
        (
            '{"ts-node": {"compilerOptions": {}}}',
            '{"compilerOptions": { "strict": true },"ts-node": {"compilerOptions": {}}}',
        ),
    ],
)
def test_the_patch_turns_strict_on(project, audit, before, after):
    [finding] = of_rule(audit({"a.ts": "f();\n", "tsconfig.json": before}), "no-type-safety")
    assert "type errors" in finding["caveat"]
    project.apply(finding["patch"])
    assert project.read("tsconfig.json") == after
    assert statuses(audit({}))["type_safety"] == "pass"


def test_the_patch_replaces_a_null(project):
    project.stage({"a.ts": "f();\n", "tsconfig.json": '{"compilerOptions": {"strict": null}}'})
    project.mend("health", "--offline")
    assert project.read("tsconfig.json") == '{"compilerOptions": {"strict": true}}'
