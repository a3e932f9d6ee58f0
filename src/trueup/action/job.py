"""The runner's variables, the event, and the files through which a step answers."""

import json
import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from trueup.model import TrueupError, nearest

MAX_SUMMARY_BYTES = 1024 * 1024


class Job:
    def __init__(self, variables: Mapping[str, str]) -> None:
        self.variables = variables
        self.event_name = variables.get("GITHUB_EVENT_NAME", "")
        self.repository = variables.get("GITHUB_REPOSITORY", "")
        self.token = (variables.get("GITHUB_TOKEN") or self.input("token")).strip()
        self.server_url = (variables.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
        self.api_url = (variables.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        beside_api = self.api_url.removesuffix("/v3") + "/graphql"
        self.graphql_url = variables.get("GITHUB_GRAPHQL_URL") or beside_api

    def input(self, name: str) -> str:
        """A container step keeps the hyphens of a name. A shell can't, so action.yml drops them."""
        key = f"INPUT_{name.upper()}"
        return (self.variables.get(key.replace("-", "_")) or self.variables.get(key, "")).strip()

    def choice(self, name: str, options: tuple[str, ...], default: str = "") -> str:
        value = self.input(name).lower() or default
        if value and value not in options:
            raise TrueupError(f"the input `{name}` can't be `{value}`{nearest(value, options)}")
        return value

    def switch(self, name: str, default: bool) -> bool:
        return self.choice(name, ("true", "false"), str(default).lower()) == "true"

    def number(self, name: str) -> int | None:
        value = self.input(name)
        if value and not re.fullmatch(r"[0-9]{1,9}", value):
            raise TrueupError(f"the input `{name}` has to be a whole number, not `{value}`")
        return int(value) if value else None

    def event(self, *keys: str) -> Any:
        """A value from the event's payload, or None."""
        value = self._payload
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def commit(self, *keys: str) -> str:
        value = self.event(*keys)
        if not isinstance(value, str) or not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", value):
            where = self.variables.get("GITHUB_EVENT_PATH") or "GITHUB_EVENT_PATH"
            raise TrueupError(f"{where}: `{'.'.join(keys)}` is not a commit id")
        return value

    def summary_room(self) -> int:
        """A summary past the limit is discarded whole, with what others wrote in this step."""
        path = self.variables.get("GITHUB_STEP_SUMMARY", "")
        return MAX_SUMMARY_BYTES - (os.path.getsize(path) if os.path.isfile(path) else 0)

    def add_summary(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        delimiter = os.urandom(16).hex()
        lines = (
            f"{name}<<{delimiter}\n{value}\n{delimiter}\n"
            if re.search(r"[\r\n]", f"{value}")
            else f"{name}={value}\n"
            for name, value in outputs.items()
        )
        self._append("GITHUB_OUTPUT", "".join(lines))

    def _append(self, variable: str, text: str) -> None:
        if path := self.variables.get(variable):
            with open(path, "ab") as file:
                file.write(text.encode("utf-8", "replace"))

    @cached_property
    def _payload(self) -> Any:
        if not (path := self.variables.get("GITHUB_EVENT_PATH")):
            return {}
        try:
            with open(path, "rb") as file:
                return json.load(file)
        except ValueError as error:
            raise TrueupError(f"{path}: the event is not JSON: {error}") from error
