import sys

import pytest

from tests.delivery.conftest import shell
from tests.support import COMMAND, ROOT


@pytest.mark.usefixtures("installed_only")
def test_the_wheel_works_outside_the_checkout(release, project, tmp_path):
    build = "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, release.path
    assert shell(sys.executable, *build)[0] == 0
    assert shell(sys.executable, "-m", "venv", tmp_path / "venv")[0] == 0
    (wheel,) = tmp_path.glob("*.whl")
    status, log = shell(tmp_path / "venv/bin/pip", "install", "--no-compile", wheel)
    assert status == 0, log
    trueup = tmp_path / "venv/bin/trueup"
    project.commit({"AGENTS.md": "Read [it](gone.md).\n", "app.py": "print(1)\n"})
    status, log = shell(trueup, cwd=project.path)
    assert (status, "`gone.md` does not exist" in log) == (1, True)
    # These read every auditor's data files.
    assert shell(trueup, "explain", "--format", "markdown") == (
        0,
        (ROOT / "docs/rules.md").read_text(),
    )
    assert "<html" in shell(trueup, "health", "--offline", "--format", "html", cwd=project.path)[1]


def test_trueups_own_hook_passes_on_trueup(release):
    assert shell(*COMMAND, "hook", cwd=release.path) == (0, "")
