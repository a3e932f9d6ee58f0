"""The benchmark tells a good back end from one that agrees to everything."""

from bench import differential as bench


def test_a_back_end_that_always_says_match_scores_as_bad(capsys):
    assert bench.main(["--always-match", "--", "--runs", "2"]) == 1
    printed = capsys.readouterr().out
    assert "24 pairs: 12 right, 12 false BD-COHERENT" in printed
    assert "False BD-COHERENT: 12 of 12 drifted pairs\nScore: 0.00 (bad)" in printed


def test_a_back_end_that_is_right_scores_as_good(model, capsys):
    model.a = model.b = "mmm" + "xxx"
    assert bench.main(["--only", "PAIR-001,PAIR-002", "--", "--yes", "--jobs", "1"]) == 0
    assert "False BD-COHERENT: 0 of 1 drifted pairs\nScore: 1.00 (good)" in capsys.readouterr().out
