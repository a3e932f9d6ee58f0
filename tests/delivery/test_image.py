"""The image, built by buildah on a Debian base that debootstrap makes."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.delivery.conftest import shell
from tests.support import ROOT, program


@pytest.mark.usefixtures("installed_only")
def test_the_image_audits_a_workspace_of_another_owner(project, tmp_path):
    buildah, debootstrap = program("buildah"), program("debootstrap")
    if os.geteuid():
        pytest.skip("debootstrap needs root")

    def run(*command):
        status, log = shell(*command)
        assert status == 0, log[-2000:]
        return log.strip().splitlines()[-1] if log.strip() else ""

    root = tmp_path / "root"
    run(
        debootstrap, "--variant=minbase", "--include=python3-venv,ca-certificates", "bookworm", root
    )
    # The build reaches package servers the way this machine does.
    certificates = root / "usr/local/share/machine.pem"
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", certificates)
    shutil.rmtree(root / "var/cache/apt/archives")
    tool = (
        buildah,
        "--root",
        tmp_path / "store",
        "--runroot",
        tmp_path / "run",
        "--storage-driver",
        "vfs",
    )
    base = run(*tool, "from", "scratch")
    run(*tool, "add", "--quiet", base, root, "/")
    variables = (
        "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
        "PIP_CERT=/usr/local/share/machine.pem",
    )
    run(*tool, "config", *(f"--env={each}" for each in variables), base)
    run(*tool, "commit", "--quiet", "--rm", base, "localhost/base")
    isolated = "--isolation", "chroot"
    run(
        *tool,
        "build",
        *isolated,
        "--pull-never",
        "--build-arg",
        "BASE=localhost/base",
        "-t",
        "trueup",
        ROOT,
    )

    project.commit({"AGENTS.md": "See `src/store.py`.\n", "src/store.py": "store"})
    project.move("src/store.py", "src/kv.py")
    project.commit()
    run("chown", "-R", "1001:1001", project.path)
    container = run(*tool, "from", "--pull-never", "localhost/trueup")
    image = json.loads(shell(*tool, "inspect", "localhost/trueup")[1])["OCIv1"]["config"]
    mount = "-v", f"{project.path}:/github/workspace", "--workingdir", "/github/workspace"
    command = *tool, "run", *isolated, *mount
    status, log = shell(*command, container, "--", *image["Entrypoint"])
    assert (status, "`src/store.py` moved to `src/kv.py`" in log) == (1, True)
    inputs = "-e", "INPUT_FAIL-ON=never", "-e", "INPUT_OFFLINE=true"
    status, log = shell(*command, *inputs, container, "--", *image["Entrypoint"], "github")
    assert (status, "::warning file=AGENTS.md" in log) == (0, True)
    for folder in ("root", "store"):
        shutil.rmtree(Path(tmp_path, folder), ignore_errors=True)
