"""The base of every table that users write in a configuration."""

from pydantic import BaseModel, ConfigDict


class Table(BaseModel):
    """Keys are kebab-case, and an unknown one is an error."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        alias_generator=lambda name: name.replace("_", "-"),
        use_attribute_docstrings=True,
    )
