"""Time inputs that are built to be slow, at three sizes.

usage: python bench/hostile.py [NAME...]
"""

import sys
import tempfile
from pathlib import Path

from timing import TRUEUP, git, measure

SKILL = ".agents/skills/a/SKILL.md"
# The first two lie within the limits of an instruction file, and the last is past most of them.
SIZES = (5_000, 50_000, 1_000_000)


def repeat(unit, before="", after="", path="AGENTS.md"):
    return lambda size: {path: before + unit * (size // len(unit)) + after}


def numbered(template, before="", after="", path="AGENTS.md"):
    def files(size):
        return {
            path: before + "".join(map(template.format, range(size // (len(template) + 3)))) + after
        }

    return files


def aliases(size):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return {SKILL: "---\na0: &a0 x\n" + "\n".join(levels) + "\n---\n"}


CASES = {
    "one word": repeat("a"),
    "slashes": repeat("a/"),
    "spaces": repeat(" ", "a", "`b/c`"),
    "backticks": repeat("`` ` "),
    "brackets": repeat("[a]("),
    "quotes": repeat("> "),
    "nested lists": repeat("- "),
    "blank lines": repeat("\n", "<!-- trueup: ignore[a] -->", "[a](b.md)"),
    "imports": numbered("@a{}.md "),
    "dead links": numbered("[a](b{}.md)\n"),
    "missing paths": numbered("`src/a{}x.py`, "),
    "one missing path": repeat("`src/absent.py` "),
    "live paths": repeat("`src/app.py` and `src/` "),
    "headings": numbered("# h{0}\n[a](#g{0})\n"),
    "commands": numbered("npm run a{}\n", "```sh\n", "```\n"),
    "open quotes": repeat("<\"'", "```sh\n", "\n```\n"),
    "folder changes": repeat("cd a; ", "```sh\n", "\n```\n"),
    "drawing": numbered("├── a{}.py\n", "```\nsrc/\n", "```\n"),
    "suppressions": repeat("<!-- trueup: ignore[a] -->\n"),
    "html": repeat("<a ", "[a](#b)\n\n"),
    "front matter": numbered("a{}: [b]\n", "---\n", "---\n", SKILL),
    "nested yaml": repeat("[", "---\na: ", "\n---\n", SKILL),
    "yaml aliases": aliases,
    "globs": repeat("*a", "---\nglobs: ", "b*\n---\n", ".cursor/rules/a.mdc"),
    "braces": repeat("{a,b}", "---\nglobs: ", "\n---\n", ".cursor/rules/a.mdc"),
    "makefile": lambda size: {"AGENTS.md": "`make b`", "Makefile": "a " * (size // 2)},
    "too large": lambda size: {"AGENTS.md": "a\n" * size * 20},
}


def run(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"src/app.py": "", "a" * 60: "", "package.json": "{}", **files}.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text, encoding="utf-8")
        git(folder, "init")
        return measure([*TRUEUP, "--format", "json"], folder, limit=12)


def main():
    print(f"{'':18}{'5 kB':>16}{'50 kB':>16}{'1 MB':>16}  exit")
    for name in sys.argv[1:] or CASES:
        runs = [run(CASES[name](size)) for size in SIZES]
        cells = "".join(f"{each.seconds:7.2f} s{each.megabytes:4.0f} MB" for each in runs)
        print(f"{name:18}{cells}  {runs[-1].status}", flush=True)


if __name__ == "__main__":
    main()
