"""Ending child processes."""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def end_process(child: subprocess.Popen[bytes]) -> None:
    """Kill a child that still runs, with all that it started. It needs `start_new_session`."""
    if child.poll() is not None:
        return
    with suppress(OSError):
        if sys.platform == "win32":
            taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            tree = [taskkill, "/F", "/T", "/PID", str(child.pid)]
            subprocess.run(tree, capture_output=True, check=False)
        else:
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
