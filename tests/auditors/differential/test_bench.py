"""The benchmark tells a good back end from one that agrees to everything."""

import json
from collections import Counter

from bench import differential as bench
from bench.replay_answers import unanswered


def test_a_back_end_that_always_says_match_scores_as_bad(capsys):
    assert bench.main(["--always-match", "--", "--runs", "2"]) == 1
    printed = capsys.readouterr().out
    assert "24 pairs: 12 right, 12 false BD-COHERENT" in printed
    assert "False BD-COHERENT: 12 of 12 drifted pairs\nScore: 0.00 (bad)" in printed


def test_a_back_end_that_is_right_scores_as_good(model, capsys):
    model.a = model.b = "mmm" + "xxx"
    assert bench.main(["--only", "PAIR-001,PAIR-002", "--", "--yes", "--jobs", "1"]) == 0
    assert "False BD-COHERENT: 0 of 1 drifted pairs\nScore: 1.00 (good)" in capsys.readouterr().out


def test_each_pass_of_a_replay_uncovers_the_next_stage(tmp_path, capsys):
    folder = tmp_path / "answers"
    argv = ["--only", "PAIR-001,PAIR-002", "--replay", str(folder), "--", "--runs", "2"]
    for _ in ("blind runs", "comparisons"):
        assert bench.main(argv) == 3
        assert "Score" not in capsys.readouterr().out
        cases = json.loads((tmp_path / "differential-cases.json").read_text())
        waiting = unanswered(folder)
        assert Counter(cases[each.stem] for each in waiting) == {"PAIR-001": 4, "PAIR-002": 4}
        for number, prompt in enumerate(waiting):
            text = prompt.read_text()
            assert "fits this schema" in text
            assert "PAIR-" not in text
            assert not ("locked" in text and "heavy" in text)
            own = {"code": f"run({number})", "requirement": f"It shall run {number} times."}
            prompt.with_suffix(".answer").write_text(json.dumps(bench.AGREEMENT | own))
    assert bench.main(argv) == 1
    assert "False BD-COHERENT: 1 of 1 drifted pairs" in capsys.readouterr().out
