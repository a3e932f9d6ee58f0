"""go.mod, which is its own lockfile. go.sum also lists versions that the build doesn't use."""

import re
from collections.abc import Iterator

from trueup.facts.files import Files
from trueup.facts.packages import formats
from trueup.facts.packages.model import ECOSYSTEMS, Dependency, Manifest
from trueup.model import UnreadableError
from trueup.model.advisories import Origin
from trueup.text.word_lists import matches_any_glob

_DIRECTIVES = "module go toolchain godebug require replace exclude retract tool ignore"


def read_manifest(files: Files, path: str) -> Manifest:
    module = ""
    required: list[tuple[str, str, bool]] = []
    replaced: dict[tuple[str, ...], list[str]] = {}
    for number, directive, words, comment in _directives(path, formats.read_text(files, path)):
        if directive == "module" and words:
            module = words[0]
        elif directive == "require" and len(words) == 2 and re.match(r"v\d", words[1]):
            required.append((words[0], words[1], bool(re.match(r"\s*indirect\b", comment))))
        elif directive == "replace" and "=>" in words[1:-1]:
            replaced[tuple(words[: words.index("=>")])] = words[words.index("=>") + 1 :]
        elif directive in ("require", "replace") or directive not in _DIRECTIVES.split():
            raise UnreadableError(path, f"line {number} is not a valid directive")
    dependencies = []
    for written, wanted, indirect in required:
        name, *rest = replaced.get((written, wanted)) or replaced.get((written,), [written, wanted])
        if rest:
            pin, origin = rest[0].removeprefix("v"), _origin(name, module)
            found = Dependency(name, wanted, pin, True, origin, written, indirect=indirect)
        else:
            found = Dependency(written, wanted, origin=Origin.LOCAL, indirect=indirect)
        dependencies.append(found)
    return Manifest(path, "go", tuple(dependencies), name=module)


def _directives(path: str, text: str) -> Iterator[tuple[int, str, list[str], str]]:
    """Each line's number, directive, arguments and comment, with blocks opened up."""
    block = None
    for number, line in enumerate(text.split("\n"), 1):
        code, _, comment = line.partition("//")
        words = re.findall(r"[()]|[^\s()\"]+", code)
        if words[1:] == ["("]:
            block = words[0]
        elif words == [")"]:
            block = None
        elif words and words[1:] != ["(", ")"]:
            yield number, block or words[0], words if block else words[1:], comment
    if block:
        raise UnreadableError(path, f"its `{block}` block is never closed")


def _origin(name: str, module: str) -> Origin:
    """A module's path doesn't tell if it is private, so one of the same owner may be."""
    is_on_forge = matches_any_glob(name, ECOSYSTEMS["go"]["forges"])
    is_same_owner = name.lower().split("/")[:2] == module.lower().split("/")[:2]
    return Origin.PUBLIC if is_on_forge and not is_same_owner else Origin.UNSURE
