"""Find where agent instructions, role templates and requirements stopped being true."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from trueup.version import __version__

if TYPE_CHECKING:
    from trueup.model import Report

__all__ = ["__version__", "check"]


def check(
    path: str | os.PathLike[str],
    *,
    base: str | None = None,
    staged: bool = False,
    only: Iterable[str] = (),
) -> Report:
    """Audit the repository around the folder `path`, as `trueup check -C path` does.

    With `base` or `staged`, report only what that change introduces. `only` names auditors.
    Raises `trueup.model.TrueupError` where the command would exit with status 2.
    """
    from contextlib import closing

    from trueup.engine import registry
    from trueup.engine.policy import Request
    from trueup.engine.run import run
    from trueup.repo.repository import Repository

    auditors = (only,) if isinstance(only, str) else tuple(only)
    registry.check_auditors(auditors, "only")
    with closing(Repository.open(os.fspath(path))) as repo:
        return run(repo.target(base=base, staged=staged), Request(auditors=auditors))
