"""Gemfile, gemspecs and Gemfile.lock. The first two are Ruby, read as far as they are literal."""

import re

from trueup.facts.files import Files, folder_of, name_of
from trueup.facts.packages import formats
from trueup.facts.packages.formats import origin_among
from trueup.facts.packages.model import Dependency, Lock, Manifest
from trueup.model import UnreadableError
from trueup.model.advisories import Origin, Release
from trueup.repo.tree import join

_GEM = re.compile(r"""(?:gem|\w+\.add_(\w+_)?dependency)[ (]+["']([\w.-]+)["'](.*)""")
_OPENS_BLOCK = re.compile(r"\bdo\b(?:\s*\|.*\|)?$|^(?:if|unless|case|begin|def)\b")
_SECTION_ORIGINS = {"GEM": Origin.PUBLIC, "GIT": Origin.PRIVATE, "PATH": Origin.LOCAL}


def read_manifest(files: Files, path: str) -> Manifest:
    text = formats.read_text(files, path)
    sources = re.findall(r"""(?m)^source[ (]+["']([^"']+)["']\)?\s*$""", text)
    floor = origin_among(sources)
    # Beside a gemspec, a Gemfile only sets up the gem's own development.
    is_for_a_gem = bool(re.search(r"(?m)^gemspec\b", text))
    blocks: list[str] = []
    dependencies = []
    for raw in re.sub(r",[ \t]*\n", ", ", text).split("\n"):
        line = re.split(r"(?:^|\s)#", raw)[0].strip()
        if gem := _GEM.match(line):
            options = " ".join([*blocks, gem[3]])
            ranges = re.findall(r"""["']([~<>=! ]*\d[\w.]*)["']""", gem[3])
            exact = re.fullmatch(r"=?\s*(\d[\w.]*)", ranges[0]) if len(ranges) == 1 else None
            runtime = (
                gem[1] != "development_" and not _is_for_development(options) and not is_for_a_gem
            )
            pin, origin = exact[1] if exact else None, max(floor, _origin(options))
            dependencies.append(Dependency(gem[2], ", ".join(ranges), pin, runtime, origin))
        elif _OPENS_BLOCK.search(line):
            blocks.append(line)
        elif line == "end" and blocks:
            blocks.pop()
    is_gem = path.endswith(".gemspec")
    name = name_of(path).removesuffix(".gemspec") if is_gem else ""
    # Bundler's template lists whatever is in `exe`, a folder that most gems don't have.
    commands = re.search(r"(?m)^[^#\n]*\.executables\b(?!\s*=\s*(?:%w)?[\[(]\s*[\])])(.*)", text)
    has_exe = any(files.tree.under(join(folder_of(path), "exe")))
    has_command = bool(commands and (has_exe or "exe/" not in commands[1]))
    return Manifest(path, "gem", tuple(dependencies), name, is_gem, has_command)


def _is_for_development(options: str) -> bool:
    return bool(re.search(r"\bgroups?\b", options)) and not re.search("production|default", options)


def _origin(options: str) -> Origin:
    if re.search(r"\bpath\b", options):
        return Origin.LOCAL
    return Origin.PRIVATE if re.search(r"\b(?:git|github|source)\b", options) else Origin.PUBLIC


def read_lock(files: Files, path: str) -> Lock:
    text = formats.read_text(files, path)
    sections = re.findall(r"(?m)^([A-Z][A-Z ]*)\n((?: .*\n?)*)", text)
    if text.strip() and not sections:
        raise UnreadableError(path, "it has none of a Bundler lockfile's sections")
    releases = []
    for title, body in sections:
        if (origin := _SECTION_ORIGINS.get(title)) is not None:
            origin = max(origin, origin_among(re.findall(r"remote: (\S+)", body)))
            # A version may be followed by its platform.
            for name, version in re.findall(r"(?m)^ {4}(\S+) \(([^-)]+)", body):
                releases.append(Release("gem", name, version, origin))
    return Lock.flat(list(dict.fromkeys(releases)))
