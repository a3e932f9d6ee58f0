"""One repository among many."""

import pytest

from trueup.repo.checkout import Checkout, FolderCheckout

IGNORED = {
    "a.log": True,
    "docs/a.log": True,
    "docs/keep.log": False,
    "docs/guide.md": False,
    "build/keep.log": True,
}


@pytest.mark.parametrize("as_clone", [False, True])
def test_nested_ignore_files_are_read_as_git_reads_them(project, as_clone):
    project.write({"build/.gitignore": "!keep.log\n", "docs/.gitignore": "!keep.log\n"})
    project.commit({"README.md": "Hello.\n"})
    project.commit({".gitignore": "*.log\nbuild/\n"})
    by_git = project.git("check-ignore", *IGNORED).split()
    assert {path: path in by_git for path in IGNORED} == IGNORED
    root = project.path
    checkout = Checkout.of_clone(str(root / ".git")) if as_clone else FolderCheckout(str(root))
    assert {path: checkout.is_ignored(path) for path in IGNORED} == IGNORED
    checkout.close()
