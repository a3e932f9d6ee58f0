"""The host that a member names by URL and commit, so that it can be audited without a sibling."""

import re
from collections.abc import Callable
from typing import NamedTuple

from trueup.auditors.contract import Context
from trueup.auditors.protocol.settings import Options, Settings
from trueup.fleet.places import is_url
from trueup.model import TrueupError
from trueup.repo import stored_clones


class PinnedHost(NamedTuple):
    # Its work tree, in the cache.
    folder: str
    # As messages name it.
    label: str


def find_pinned_host(context: Context, note: Callable[[str], None]) -> PinnedHost | None:
    settings, fetch = Settings.of(context.settings), context.options_as(Options).fetch_host
    url, commit = settings.host or "", (settings.host_commit or "").lower()
    if not url and not commit:
        return None
    if not is_url(url):
        raise TrueupError("the configuration's `host` has to be a git URL, beside `host-commit`")
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", commit):
        advice = "`git rev-parse HEAD` in the host prints one"
        raise TrueupError(f"the configuration's `host-commit` has to be a full commit id; {advice}")
    label = f"`{stored_clones.without_credentials(url)}` at {commit[:7]}"
    try:
        return PinnedHost(fetch(url, commit) if fetch else _from_cache(url, commit), label)
    except TrueupError as error:
        note(f"The host {label} was not used, as {str(error).rstrip('.')}.")
        return None


def _from_cache(url: str, commit: str) -> str:
    shelf = stored_clones.shelf_of(stored_clones.clones_folder(), stored_clones.HOSTS, url)
    if folder := stored_clones.find_work_tree(shelf, url, commit):
        return folder
    raise TrueupError("it is not in the cache; `trueup protocol --clone` fetches it")
