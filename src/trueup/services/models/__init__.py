"""Model back ends. Flags and the environment choose one; the audited repository never does."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module

from trueup.model import TrueupError, nearest
from trueup.model.backend import Backend, Price
from trueup.text.bundled import bundled_table

BACKENDS = ("claude", "anthropic", "openai", "command")


@dataclass(frozen=True)
class ModelOptions:
    """What the user asked for. The environment fills in what is None."""

    backend: str | None = None
    model: str | None = None
    base_url: str | None = None
    command: str | None = None
    timeout: float = 300.0
    jobs: int = 6
    max_calls: int | None = None
    price: Price | None = None
    fresh: bool = False
    # The user has agreed to the cost.
    yes: bool = False


def open_backend(options: ModelOptions, environment: Mapping[str, str]) -> Backend:
    """Make the back end, or say what it lacks. Nothing is sent yet."""
    implied = "command" if options.command else environment.get("TRUEUP_BACKEND")
    name = options.backend or implied or "claude"
    if name not in BACKENDS:
        raise TrueupError(f"unknown back end `{name}`{nearest(name, BACKENDS)}")
    if options.command and name != "command":
        raise TrueupError(f"--command goes with `--backend command`, not with `{name}`")
    if options.base_url and name not in ("anthropic", "openai"):
        raise TrueupError("--base-url goes with `--backend openai` or `--backend anthropic`")
    options = replace(
        options,
        model=options.model or environment.get("TRUEUP_MODEL"),
        base_url=options.base_url or environment.get(f"{name.upper()}_BASE_URL"),
        command=options.command or environment.get("TRUEUP_COMMAND"),
    )
    backend: Backend = import_module(f"{__name__}.{name}").connect(options, environment)
    return backend


def price_of(model: str) -> Price | None:
    """The list price of the longest name in the table that the model's name starts with."""
    prices = bundled_table(__name__, "prices.toml")
    names = [name for name in prices if f"{model}-".startswith(f"{name}-")]
    return Price(*prices[max(names, key=len)]) if names else None
