import pytest

from tests.auditors.specs.oven import BEEP, SPECS, trace_of

NUMBERS = (1, 2, 3, 5, 9, 10, 20)
DEFINED = "".join(f"- [x] **OVEN-{number:03}**: The oven shall work.\n" for number in NUMBERS)
LAMP = "- [x] **LAMP-001** (alias `OVEN-077`): The lamp shall glow.\n"


def cited(path, text):
    trace = trace_of({SPECS: DEFINED + LAMP, path: text})
    return " ".join(each.id.removeprefix("OVEN-") for each in trace.citations)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "# @spec OVEN-001, OVEN-002", "001 002"),
        ("a.ts", "// @spec OVEN-001 OVEN-002", "001 002"),
        ("a.py", "# @spec OVEN-001 @spec OVEN-002", "001 002"),
        ("a.sql", "-- @spec OVEN-001/002/003", "001 002 003"),
        ("a.rs", "// @spec OVEN-001 through OVEN-009, OVEN-020", "001 002 003 005 009 020"),
        ("a.py", "# @spec OVEN-001 (lamp), OVEN-002 (fan) — see Q1-B", "001 002"),
        ("A.java", "/**\n * @spec OVEN-001,\n *       OVEN-002\n */", "001 002"),
        ("a.py", "# @spec OVEN-001,\n#       OVEN-002", "001 002"),
        ("a.go", "// @spec OVEN-001\n//       OVEN-002 OVEN-003", "001 002 003"),
        ("a.py", "x = 1  # @spec OVEN-001", "001"),
        ("a.py", "x = 'a'  # @spec OVEN-404", "404"),
        ("a.py", 'def f():\n    """Béep ✓. @spec OVEN-001"""', "001"),
        ("a.py", '"""@spec OVEN-404"""', "404"),
        ("a.py", '"""It beeps (@spec\nOVEN-001) twice."""', "001"),
        ("a.py", "#@spec:\tOVEN-001 and OVEN-002; OVEN-003.", "001 002 003"),
        ("a.py", "# @spec OVEN-002..005", "002 003 005"),
        ("a.py", "# @spec OVEN-001, 002, 404 times", "001 002"),
        ("a.py", "# @spec OVEN-009 through OVEN-999999999", "009 010 020"),
        ("a.py", "# @spec OVEN-001 — unlike OVEN-002, in UTF-8", "001"),
        ("a.py", "# @spec OVEN-001\n# OVEN-002 is elsewhere", "001"),
        ("a.py", "# @spec OVEN-001 (was OVEN-404)", "001"),
        ("a.py", "# @spec OVEN-001 (a remark that\n# wraps), OVEN-002", "001 002"),
        ("a.py", "# @spec OVEN-001 (unclosed\n# @spec OVEN-002 :), OVEN-003", "001 002"),
        ("a.py", "# @spec OVEN-PAUSE, OVEN-001, OVEN-XXX, OVEN-002", "001 002"),
        ("a.py", "# @spec **OVEN-001**, **OVEN-002**", "001 002"),
        ("a.py", "# @spec OVEN-002 - OVEN-005", "002 003 005"),
        ("a.py", "# @spec OVEN-002 - OVEN-005 is the other half", "002"),
        ("a.py", "# @spec OVEN-001 UTF-8", "001"),
        ("a.py", "# @spec OVEN-001 HTTP-404 on a miss", "001"),
        ("a.py", "# @spec OVEN-001, TLS-1.3 only", "001"),
        ("a.py", "# @spec OVEN-001 OVEN-404 on a miss", "001 404"),
        ("a.py", "# @spec OVEN-001 FAN-001 on a miss", "001 FAN-001"),
        ("a.py", "# @spec OVEN-001, FAN-404", "001 FAN-404"),
        ("a.py", "# @spec OVEN-001 JIRA-123", "001"),
        ("a.py", "# @spec OVEN-001, JIRA-4521", "001"),
        ("a.py", "# @spec OVEN-001 JIRA-123: Beep twice", "001"),
        ("a.py", "# @spec oven/OVEN-001, oven/OVEN-404", "001 404"),
        ("a.py", "# @spec tickets/JIRA-123", ""),
        ("a.py", "# ```\n# @spec OVEN-404\n# ```\n# @spec OVEN-001", "001"),
        ("a.py", 'x = 1\n"""\n```py\n# @spec OVEN-001\n```\n"""', ""),
        ("a.ts", "/**\n * ```ts\n * // @spec OVEN-404\n * ```\n * @spec OVEN-001\n */", "001"),
        ("a.ts", "let a = `\n~~~\n`;\n// @spec OVEN-001", "001"),
        ("a.swift", "/// ```\n/// // @spec OVEN-404\n/// ```\n// @spec OVEN-001", "001"),
        ("a.py", "# @spec 2FA-001", "2FA-001"),
        ("a.py", "# @spec OVEN-077", "LAMP-001"),
        ("a.py", "# See `@spec OVEN-001`.", "001"),
        ("a.tsx", "const a = <p>{/* @spec OVEN-001 */}</p>;", "001"),
        ("a.rs", "/// @spec OVEN-001\n/* @spec OVEN-002 */\nfn f() {}", "001 002"),
        ("a.rb", "=begin\n@spec OVEN-001\n=end", "001"),
        ("a.php", "<?php\n# @spec OVEN-001", "001"),
        ("a.cs", "/// <remarks>@spec OVEN-001</remarks>", "001"),
        ("a.kt", "/** @spec OVEN-001 */\nfun f() {}", "001"),
        ("a.swift", 'let url = "http://a" // @spec OVEN-001', "001"),
        ("a.c", "/*\n  It's loud.\n  @spec OVEN-001\n*/", "001"),
        ("a.ps1", "<#\n  @spec OVEN-001\n#>", "001"),
        ("a.vue", "<!-- @spec OVEN-001-->\n<script>\n// @spec OVEN-002\n</script>", "001 002"),
        ("a.lua", "--[[ @spec OVEN-001 ]]", "001"),
        ("a.vb", "' @spec OVEN-404", "404"),
        ("a.yml", "name: it's on # @spec OVEN-001", "001"),
        ("a.yml", "- prompt: |\n    # @spec OVEN-404\n  run: |\n    # @spec OVEN-001", "001"),
        ("a.yml", "text: >-\n  Cite:\n\n  # @spec OVEN-404\n# @spec OVEN-001\na: 1", "001"),
        ("Dockerfile", "# @spec OVEN-001", "001"),
        ("a.unheard-of", "; @spec OVEN-001", "001"),
        ("a.ex", '# @spec OVEN-001\n@doc """\n@spec OVEN-002\n"""\n@spec f(A.t) :: :ok', "001 002"),
        ("a.py", "def broken(:\n    # @spec OVEN-001\n", "001"),
    ],
)
def test_each_citation_form(path, text, expected):
    assert cited(path, text + "\n") == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("AGENTS.md", "```\n// @spec OVEN-001\n```"),
        ("notes.mdc", "# @spec OVEN-001"),
        ("a.json", '{"sample": "// @spec OVEN-001"}'),
        ("a.ex", "@spec beep(OVEN.t()) :: :ok\n@spec OVEN-001"),
        ("a.py", 'sample = "# @spec OVEN-001"'),
        ("a.py", 'write("""\n# @spec OVEN-001\n""")'),
        ("a.ts", "const sample = `\n// @spec OVEN-001\n`;"),
        ("a.swift", 'let sample = """\n// @spec OVEN-001\n"""'),
        ("a.sh", "cat <<'EOF'\n# @spec OVEN-001\nEOF\necho '# @spec OVEN-002'"),
        ("a.toml", 'sample = """\n# @spec OVEN-001\n"""'),
        (".clinerules/citing", "# @spec OVEN-001"),
        ("a.html", "<pre><code>\n// @spec OVEN-001\n</code></pre>"),
        ("a.html", "<code>// @spec OVEN-001</code>"),
        ("a.py", "# Cite as `@spec AUTH-001`, e.g. @spec AUTH-002"),
        ("a.py", "# me@spec OVEN-001, @specs OVEN-002, @spec annotations"),
        ("a.js", "/** @spec RFC-9110 */"),
        ("docs/arrows/_experiments/a.py", "# @spec OVEN-001"),
    ],
)
def test_what_does_not_cite(path, text):
    assert cited(path, text + "\n") == ""


@pytest.mark.parametrize(
    "path",
    """tests/a.py test_a.py conftest.py a_test.go src/a.test.tsx a.spec.js src/__tests__/a.js
    spec/a_spec.rb src/test/java/A.java OvenTest.kt AppTests/A.swift Oven.Tests/A.cs e2e/a.ts
    A.Tests.ps1 app/src/androidTest/A.kt integration_test/a.dart a.bats""".split(),
)
def test_test_files(path):
    marker = "#" if path.endswith((".py", ".rb", ".ps1", ".bats")) else "//"
    assert [c.test for c in trace_of({path: f"{marker} @spec A-1\n"}).citations] == [True]


@pytest.mark.parametrize(
    "path", ["contest.py", "latest/a.py", "src/attest.py", "spec.py", "Latest.py"]
)
def test_production_files(path):
    assert [c.test for c in trace_of({path: "# @spec A-1\n"}).citations] == [False]


def test_the_configuration_names_further_tests():
    assert trace_of({"qa/a.py": "# @spec A-1\n"}, tests=["qa/"]).citations[0].test


def test_rust_keeps_tests_beside_the_code():
    code = """\
        // @spec A-1
        fn beep() {}

        #[tokio::test]
        // @spec A-2
        async fn beeps() {}

        #[cfg(not(test))]
        fn real() {
            // @spec A-3
        }

        // @spec A-4
        #[cfg(test)]
        mod tests {
            fn helper() {
                // @spec A-5
            }
        }

        // @spec A-6
        fn after() {}
        """
    tests = [each.id for each in trace_of({"src/lib.rs": code}).citations if each.test]
    assert tests == ["A-2", "A-4", "A-5"]


def test_nested_projects_keep_their_own_ids():
    trace = trace_of(
        {
            SPECS: BEEP + LAMP,
            "a.py": "# @spec OVEN-001\n",
            f"tests/toy/{SPECS}": BEEP,
            "tests/toy/a.py": "# @spec OVEN-001, LAMP-001\n",
            f"packages/door/{SPECS}": "- [x] DOOR-001: The door shall lock.\n",
            "packages/door/a.py": "# @spec LAMP-001\n",
        }
    )
    assert [(c.path, c.key, c.test, bool(trace.get(c.key))) for c in trace.citations] == [
        ("a.py", ("", "OVEN-001"), False, True),
        ("packages/door/a.py", ("", "LAMP-001"), False, True),
        ("tests/toy/a.py", ("tests/toy", "OVEN-001"), False, True),
        ("tests/toy/a.py", ("tests/toy", "LAMP-001"), False, False),
    ]
