"""A small project that is in order, and ways to look at others."""

from textwrap import dedent

from trueup.auditors.specs.settings import Settings
from trueup.auditors.specs.trace import Trace
from trueup.repo.folder import MemoryTree

SPECS = "docs/specs/oven-specs.md"
INDEX = "docs/arrows/index.yaml"
BEEP = "- [x] **OVEN-001**: When the timer ends, the oven shall beep.\n"
PAUSE = "- [x] **OVEN-002**: When the door opens, the oven shall pause.\n"
CODE = """\
# @spec OVEN-001
def finish(oven):
    oven.beep()


def open_door(oven):
    # @spec OVEN-002
    oven.pause()


def clean(oven):
    oven.burn()
"""
TESTS = """\
# @spec OVEN-001, OVEN-002
def test_oven():
    assert run()
"""
OVEN = {
    SPECS: BEEP + PAUSE,
    INDEX: "arrows:\n  oven:\n    detail: oven.md\n",
    "docs/arrows/oven.md": f"# Oven\n\n## References\n\n- {SPECS}\n",
    "src/oven.py": CODE,
    "tests/test_oven.py": TESTS,
}


def trace_of(files, /, **settings):
    encoded = {path: dedent(text).encode() for path, text in files.items()}
    return Trace(MemoryTree(encoded), Settings(**settings))
