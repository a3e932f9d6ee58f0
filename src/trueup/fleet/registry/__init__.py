"""The registry: which repositories take part, which is the host, and what is expected of each."""

from trueup.fleet.registry.markdown import read_markdown
from trueup.fleet.registry.model import Entry, Registry
from trueup.fleet.registry.structured import read_structured
from trueup.model import Source
from trueup.text.data_file import is_yaml, read_data_file

__all__ = ["Entry", "Registry", "read_registry"]


def read_registry(source: Source) -> Registry:
    if is_yaml(source.path) or source.path.lower().endswith(".toml"):
        return read_structured(read_data_file(source, yaml=is_yaml(source.path))).finish()
    return read_markdown(source).finish()
