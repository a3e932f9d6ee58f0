"""Asking a model from a command that is not the differential audit."""

import os
from argparse import ArgumentParser

import pytest

from trueup.console import model_flags, paid_calls
from trueup.model.answer import Answer
from trueup.model.backend import CapError, Question, Workload
from trueup.services.models import price_of


class Weather(Answer):
    sky: str


@pytest.mark.skipif(os.name == "nt", reason="the command is for a POSIX shell")
def test_any_command_gets_the_flags_the_estimate_the_cache_and_the_cap(tmp_path, capsys):
    parser = ArgumentParser()
    model_flags.add_model_flags(parser)
    args = parser.parse_args(["--command", """echo '{"sky": "blue"}'""", "--max-calls", "1"])
    caller = paid_calls.open_caller(model_flags.model_options(args), str(tmp_path))
    question = Question("Look up.", "What is there?", Weather.portable_schema())

    assert paid_calls.show_estimate([Workload([question])] * 2, caller, "days", "Clouds") == 1
    assert "The cap leaves out 1 of the days." in capsys.readouterr().err
    for _paid_then_cached in range(2):
        assert caller.ask(question, Weather, 1)[0].sky == "blue"
    with pytest.raises(CapError):
        caller.ask(question, Weather, 2)
    assert (caller.spending.calls, caller.spending.recalled) == (1, 1)


@pytest.mark.parametrize(
    ("name", "dollars"),
    [
        ("gpt-4o-mini-2024-07-18", 0.15),
        ("gpt-4o", 2.5),
        ("claude-sonnet-4-6", 3),
        ("gpt-5.9", None),
    ],
)
def test_a_price_goes_by_the_longest_name(name, dollars):
    assert getattr(price_of(name), "input", None) == dollars
