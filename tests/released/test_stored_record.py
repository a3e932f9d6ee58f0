"""A differential record that release e90f650 wrote opens, and tells when it is stale."""

from pathlib import Path

import pytest

STORED = Path(__file__).parent / "stored" / "KILN-001.md"
RECORD = "docs/arrows/_experiments/bidirectional-differential/firing/KILN-001.md"
SPEC, CODE = "docs/specs/firing-specs.md", "src/kiln.py"
# The project that was audited, through the `command` back end and a scripted model.
FILES = {
    "docs/arrows/index.yaml": f"arrows:\n  firing:\n    detail: firing.md\n    specs: {SPEC}\n",
    "docs/arrows/firing.md": "# Firing\n",
    SPEC: "- [x] **KILN-001**: While it is above 80 °C, the kiln shall keep its door locked.\n",
    CODE: "class Kiln:\n    # @spec KILN-001\n"
    "    def may_open(self):\n\n        return self.t <= 80\n",
    "src/panel.py": "# @spec KILN-001\ndef lamp(kiln):\n    return not kiln.may_open()\n",
    "tests/test_kiln.py": "# @spec KILN-001\ndef test_door(hot):\n    assert not hot.may_open()\n",
}


@pytest.fixture
def pottery(project):
    project.commit(FILES | {RECORD: STORED.read_bytes()})
    return project


def test_it_opens_and_is_fresh(pottery):
    report = pottery.report("specs")
    assert (report["findings"], report["notes"]) == ([], [])


@pytest.mark.parametrize("command", [["specs"], ["check", "--staged"]])
@pytest.mark.parametrize(("path", "part"), [(SPEC, "text"), (CODE, "cited code")])
def test_it_turns_stale_with_its_text_or_its_code(pottery, command, path, part):
    pottery.stage({path: FILES[path].replace("80", "90")})
    (finding,) = pottery.report(*command, "--select", "stale-record")["findings"]
    assert finding["path"] == RECORD
    assert f"stale: the {part} of `KILN-001` changed" in finding["message"]
