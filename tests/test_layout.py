"""What import-linter's contracts can't say about the source."""

import grimp
import pytest

from tests.support import ROOT
from trueup.auditors import NAMES


def test_no_two_modules_import_each_other():
    graph = grimp.build_graph("trueup", cache_dir=None)
    imports = {(a, b) for a in graph.modules for b in graph.find_modules_directly_imported_by(a)}
    assert {(a, b) for a, b in imports if a < b and (b, a) in imports} == set()


@pytest.mark.parametrize("name", NAMES)
def test_every_auditor_has_the_same_files(name):
    files = {path.name for path in (ROOT / "src/trueup/auditors" / name).iterdir()}
    assert {
        "settings.py",
        "inputs.py",
        "survey.py",
        "rules",
        "overview.py",
        "examples.toml",
    } <= files
