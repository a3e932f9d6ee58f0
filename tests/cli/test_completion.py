import subprocess

import pytest

from tests.support import trueup


@pytest.mark.parametrize(
    ("words", "offers"),
    [("expl", "explain"), ("check --sta", "--staged"), ("roles --format sa", "sarif")],
)
def test_bash_completes(words, offers):
    script = trueup("completion", "bash").out
    script += f"COMP_WORDS=(trueup {words}); COMP_CWORD={len(words.split())}\n"
    script += '$(complete -p trueup | sed "s/.*-F //"); echo "${COMPREPLY[*]}"'
    done = subprocess.run(["bash"], input=script, capture_output=True, text=True)
    assert done.stdout.strip() == offers


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_every_command(shell):
    assert "differential" in trueup("completion", shell).out
