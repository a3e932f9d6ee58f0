"""The back ends that start a program: `command`, and `claude` with a stand-in."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.auditors.differential.shop import LOCK_RECORD
from tests.support import COMMAND, program
from trueup.auditors.differential.answers import Comparison, Implementation, Reconstruction
from trueup.model.backend import CallError

ANSWER = '{"code": "f()", "requirement": "It shall run.", "verdict": "match"}'
LOCK = ("differential", "AUTH-LOCK-001", "--yes")


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_command_reads_the_prompt_in_an_empty_folder(audit, tmp_path, monkeypatch):
    log = tmp_path / "log"
    script(tmp_path / "model.sh", f"{{ ls -A; cat; }} >> {log}; echo 'Here: ```{ANSWER}```'")
    monkeypatch.chdir(tmp_path)
    assert audit("--command", "sh model.sh", "--jobs", "1")["classification"] == "BD-COHERENT"
    assert log.read_text().startswith("You ")
    assert log.read_text().count("Answer with one JSON object") == 12


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo out of memory >&2; exit 3", "status 3: out of memory"),
        ("no-such-program-here", "did not start"),
        ("yes", "longer than"),
        ("printf '\\377\\376'", "nonsense"),
    ],
)
def test_a_command_that_fails_is_reported(shop, command, cause):
    done = shop.run(*LOCK, "--command", command, "--runs", "2", "--jobs", "1")
    assert (done.status, shop.git("status", "--porcelain")) == (2, "")
    assert cause in done.err


@pytest.mark.parametrize("line", ["model.sh", "true && model.sh", "env model.sh", "model"])
def test_a_command_is_not_taken_from_the_repository(audit, shop, tmp_path, monkeypatch, line):
    for folder, body in ((tmp_path / "bin", f"echo '{ANSWER}'"), (shop.path / "bin", "exit 3")):
        folder.mkdir(exist_ok=True)
        script(folder / "model", body)
        script(folder / "model.sh", body)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(shop.path)
    script(shop.path / "model.sh", "exit 3")
    assert audit("--command", line, "--runs", "2")["classification"] == "BD-COHERENT"


def test_a_time_out_ends_the_command_and_its_children(shop, tmp_path):
    pids = tmp_path / "pids"
    done = shop.run(*LOCK, "--command", f"sleep 100 & echo $! >> {pids}; wait", "--timeout", "0.3")
    assert "timed out" in done.err
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_ends_the_children_and_keeps_finished_work(shop, tmp_path, number):
    pids, log, stall = tmp_path / "pids", tmp_path / "log", tmp_path / "stall"
    model = script(
        tmp_path / "model.sh",
        f"if [ -e {stall} ] && grep -A99 'return invoice' | grep -q 'Blind code'; then\n"
        f"sleep 100 & echo $! >> {pids}; wait; fi\n"
        f"echo call >> {log}; echo '{ANSWER}'",
    )
    pids.touch()
    stall.touch()
    args = (*LOCK, "BILL-001", "--command", str(model))
    audit = subprocess.Popen(
        [*COMMAND, *args],
        cwd=shop.path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    answers = Path(os.environ["TRUEUP_CACHE_DIR"]) / "model-calls"
    wait_until(lambda: len(pids.read_text().split()) == 3 and (shop.path / LOCK_RECORD).exists())
    wait_until(lambda: sum(not path.suffix for path in answers.iterdir()) == 21)
    audit.send_signal(number)
    _, said = audit.communicate(timeout=20)
    assert (audit.returncode, b"Traceback" in said) == (130, False)
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))
    stall.unlink()
    assert shop.run(*args).status == 0
    assert len(log.read_text().split()) == 24


@pytest.mark.parametrize(
    ("printed", "status", "cause"),
    [
        ({"subtype": "error_max_turns", "errors": ["too many turns"]}, 1, "too many turns"),
        ({"is_error": True, "api_error_status": 429, "result": "Slow down"}, 1, "rate limit"),
        ({"result": ANSWER, "stop_reason": "max_tokens"}, 0, "truncated"),
        ({"result": ANSWER, "stop_reason": "refusal"}, 1, "refused"),
        ({"result": "Hello there"}, 0, "nonsense"),
        ("Welcome!", 0, "other than its JSON result"),
        (None, 1, "unknown option"),
        ([{"type": "system"}, {"result": ANSWER, "stop_reason": "end_turn"}], 0, None),
    ],
)
def test_claudes_results_are_read(shop, tmp_path, monkeypatch, printed, status, cause):
    (tmp_path / "result").write_text(json.dumps(printed) if printed else "")
    script(tmp_path / "claude", f"cat {tmp_path}/result; echo unknown option >&2; exit {status}")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("TRUEUP_BACKEND")
    done = shop.run(*LOCK)
    assert done.status == (2 if cause else 0)
    assert (cause or "BD-COHERENT") in done.err


@pytest.mark.parametrize("entry", [".", "{}", "{}/bin"])
def test_the_audited_repository_cannot_supply_claude(shop, tmp_path, monkeypatch, entry):
    (tmp_path / "git").symlink_to(program("git"))
    (shop.path / "bin").mkdir()
    script(shop.path / "bin/claude", f": > {shop.path}/ran")
    script(shop.path / "claude", f": > {shop.path}/ran")
    monkeypatch.chdir(shop.path)
    monkeypatch.setenv("PATH", f"{entry.format(shop.path)}{os.pathsep}{tmp_path}")
    assert "not on the PATH" in shop.run(*LOCK, "--backend", "claude").err
    assert not (shop.path / "ran").exists()


@pytest.mark.parametrize(
    ("shape", "reply", "expected"),
    [
        (Implementation, 'Sure:\n```js\nconst o = {"a": 1}\n```', {"code": 'const o = {"a": 1}'}),
        (Reconstruction, '{"requirement": "It should run."}', {"requirement": "It should run."}),
        (Reconstruction, "Here it is.\n\nIt shall\nrun.", {"requirement": "It shall run."}),
        (
            Comparison,
            '<think>{"verdict": "match"}</think>{"verdict": "DIFFER"}',
            {"verdict": "differ"},
        ),
        (Comparison, '{"verdict": "match"} No: {"verdict": "differ"}', {"verdict": "differ"}),
    ],
)
def test_an_answer_is_found_in_its_wrapping(shape, reply, expected):
    assert shape.read(reply).model_dump(exclude_defaults=True) == expected


@pytest.mark.parametrize(
    ("shape", "reply"),
    [
        (Implementation, '{"code": "I cannot do that (sorry)."}'),
        (Implementation, '{"code": null}'),
        (Reconstruction, '{"requirement": "The <system> shall <response>."}'),
        (Reconstruction, '{"requirement": "It shall \\ud800"}'),
        (Comparison, "match"),
        (Comparison, '{"verdict": "no match"}'),
        (Comparison, '{"verdict": ' * 100_000),
    ],
    ids=range(7),
)
def test_what_is_not_an_answer_is_refused(shape, reply):
    with pytest.raises(CallError):
        shape.read(reply)
