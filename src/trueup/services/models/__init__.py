"""Model back ends. Flags and the environment choose one; the audited repository never does."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module

from trueup.model import TrueupError, nearest
from trueup.model.backend import Backend, Price
from trueup.text.bundled import bundled_table

BACKENDS = ("claude", "anthropic", "openai", "command")
DEFAULT_TIMEOUT = 300.0


@dataclass(frozen=True)
class Choice:
    """What the user asked for. The environment fills in what is None."""

    backend: str | None = None
    model: str | None = None
    base_url: str | None = None
    command: str | None = None
    timeout: float = DEFAULT_TIMEOUT


def open_backend(choice: Choice, environment: Mapping[str, str]) -> Backend:
    """Make the back end, or say what it lacks. Nothing is sent yet."""
    choice = completed(choice, environment)
    module = import_module(f"trueup.services.models.{choice.backend}")
    backend: Backend = module.connect(choice, environment)
    return backend


def completed(choice: Choice, environment: Mapping[str, str]) -> Choice:
    """The choice with the environment's part filled in, and a back end that fits the flags."""
    implied = "command" if choice.command else environment.get("TRUEUP_BACKEND")
    name = choice.backend or implied or "claude"
    if name not in BACKENDS:
        raise TrueupError(f"unknown back end `{name}`{nearest(name, BACKENDS)}")
    if choice.command and name != "command":
        raise TrueupError(f"--command goes with `--backend command`, not with `{name}`")
    if choice.base_url and name not in ("anthropic", "openai"):
        raise TrueupError("--base-url goes with `--backend openai` or `--backend anthropic`")
    return Choice(
        backend=name,
        model=choice.model or environment.get("TRUEUP_MODEL"),
        base_url=choice.base_url or environment.get(f"{name.upper()}_BASE_URL"),
        command=choice.command or environment.get("TRUEUP_COMMAND"),
        timeout=choice.timeout,
    )


def price_of(model: str) -> Price | None:
    """The list price of the longest name in the table that the model's name starts with."""
    prices = bundled_table(__name__, "prices.toml")
    names = [name for name in prices if f"{model}-".startswith(f"{name}-")]
    return Price(*prices[max(names, key=len)]) if names else None
