import json
import subprocess
import sys

import pytest

from tests.auditors.recheck.shop import FILES, INSTRUCTIONS, MORE_ATTEMPTS
from tests.auditors.recheck.test_verdicts import FALSE
from tests.support import ROOT, Project

CONSTANT = f"{sys.executable} {ROOT / 'bench/recheck_constant.py'}"
RIGHT = json.dumps({"verdicts": [FALSE, {"statement": 2, "verdict": "true"}]})


@pytest.mark.parametrize(
    ("command", "tally", "score", "status"),
    [
        (f"{CONSTANT} false", "1 false, 0 unsure, 0 true", "0.00", 1),
        (f"{CONSTANT} true", "0 false, 0 unsure, 1 true", "0.00", 1),
        (f"cat > /dev/null; echo '{RIGHT}'", "0 false, 0 unsure, 1 true", "1.00", 0),
    ],
    ids=["always false", "always true", "right"],
)
def test_only_a_back_end_that_tells_them_apart_scores(tmp_path, command, tally, score, status):
    shop, text = Project(tmp_path / "acme+shop"), f"{INSTRUCTIONS}\nCall `fetch` for pages.\n"
    parent = shop.commit({**FILES, "AGENTS.md": text})
    commit = shop.commit({**MORE_ATTEMPTS, "AGENTS.md": text.replace("three", "five")})
    row = {"repo": "acme/shop", "shape": "same", "file": "AGENTS.md", "line": 3, "token": "three"}
    row |= {"parent": parent, "commit": commit}
    (tmp_path / "corrections.jsonl").write_text(json.dumps(row) + "\n")
    bench = [sys.executable, ROOT / "bench/recheck_verdicts.py", tmp_path, tmp_path]
    done = subprocess.run([*bench, "--command", command], capture_output=True, text=True)
    assert f"stayed true, 1 statements: {tally}" in done.stdout, done.stderr
    assert (f"score: {score}" in done.stdout, done.returncode) == (True, status)
