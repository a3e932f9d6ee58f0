"""What a model has to answer, and the reading of what it did answer."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationError, field_validator

from trueup.auditors.differential.results import DriftKind
from trueup.model.backend import CallError

LONGEST_LINE = 2000
LONGEST_CODE = 20_000
_THINKING = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL)
_FENCED = re.compile(r"^(`{3,})[^`\n]*\n(.*?)^\1", re.MULTILINE | re.DOTALL)
_DEMAND = re.compile(r"\b(?:shall|must|should)\b", re.IGNORECASE)
_REFUSAL = re.compile(
    r"\W*(?:(?:Unfortunately|I'm afraid(?: that)?),? )?"
    r"(?:I(?:'m| am)? (?:sorry|unable|not able|can ?not|can't|won't|will not|apologi[sz]e"
    r"|(?:must|have to) (?:decline|refuse))|Sorry\b|(?:My )?apologies\b|As an AI)",
    re.IGNORECASE,
)
# How many opening braces are tried, in an answer that wraps its JSON in prose.
_MOST_STARTS = 50


def one_line(text: str) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}…"


def _lowered(value: object) -> object:
    """Structured output may change the case of an enum's value."""
    return value.strip().lower() if isinstance(value, str) else value


def _drift_kind(value: object) -> object:
    """In doubt, a drift is a possible bug."""
    return _lowered(value) if _lowered(value) in list(DriftKind) else DriftKind.POSSIBLE_BUG


Line = Annotated[str, AfterValidator(one_line)]


class Answer(BaseModel):
    @classmethod
    def portable_schema(cls) -> dict[str, Any]:
        """A schema that every API takes: closed objects, every key required, and no references."""
        schema = cls.model_json_schema()
        portable: dict[str, Any] = _portable(schema, schema.get("$defs", {}))
        return portable

    @classmethod
    def read(cls, reply: str) -> Self:
        """Servers and commands may ignore the schema, or wrap the object in prose or a fence."""
        text = _THINKING.sub("", reply).strip()
        if not text:
            raise CallError("the answer was empty")
        if _REFUSAL.match(text.replace("’", "'")):
            raise CallError("the model refused")
        found = [each for each in _objects(text) if any(f'"{k}"' in each for k in cls.model_fields)]
        # A model that changes its mind puts its final answer last.
        candidate = found[-1] if found else json.dumps(cls._from_prose(text))
        try:
            return cls.model_validate_json(candidate)
        except ValidationError as error:
            flaw = error.errors()[0].get("ctx", {}).get("error")
            cause = flaw if isinstance(flaw, ValueError) else "not in the form that was asked for"
            raise CallError(f"the answer was nonsense ({cause})") from error

    @classmethod
    def _from_prose(cls, text: str) -> dict[str, str] | None:
        return None


class Implementation(Answer):
    code: str

    @field_validator("code")
    @classmethod
    def _is_code(cls, code: str) -> str:
        code = fenced[2] if (fenced := _FENCED.search(code)) else code
        if (
            _REFUSAL.match(code)
            or not re.search(r"[(={;]|\bend\b", code)
            or len(code) > LONGEST_CODE
        ):
            raise ValueError("not code")
        return code.strip("\n")

    @classmethod
    def _from_prose(cls, text: str) -> dict[str, str] | None:
        return {"code": text} if _FENCED.search(text) else None


class Reconstruction(Answer):
    requirement: Line

    @field_validator("requirement")
    @classmethod
    def _is_requirement(cls, requirement: str) -> str:
        if _REFUSAL.match(requirement) or not _DEMAND.search(requirement):
            raise ValueError("no requirement with `shall`")
        if re.search(r"shall <\w+>", requirement):
            raise ValueError("a pattern that was not filled in")
        return requirement

    @classmethod
    def _from_prose(cls, text: str) -> dict[str, str] | None:
        if text.startswith(("{", "```json")):
            return None  # JSON that broke off.
        # A preamble would dilute the overlap that gives a leak away.
        paragraphs = (each for each in re.split(r"\n\s*\n", text) if _DEMAND.search(each))
        return {"requirement": " ".join(paragraphs)}


class Comparison(Answer):
    agreed: Line = ""
    difference: Line = ""
    added: Line = ""
    verdict: Annotated[Literal["match", "differ", "unusable"], BeforeValidator(_lowered)]


class Point(BaseModel):
    summary: Line
    runs: list[str]
    kind: Annotated[DriftKind, BeforeValidator(_drift_kind)] = DriftKind.POSSIBLE_BUG


class Synthesis(Answer):
    points: list[Point]
    proposed_requirement: Line = ""


def _objects(text: str) -> list[str]:
    """The outermost JSON objects in a text."""
    found, done = [], 0
    for opening in islice(re.finditer(r'\{\s*"', text), _MOST_STARTS):
        with suppress(ValueError, RecursionError):
            if opening.start() >= done:
                _, done = json.JSONDecoder().raw_decode(text, opening.start())
                found.append(text[opening.start() : done])
    return found


def _portable(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        return _portable(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    plain: dict[str, Any] = {key: schema[key] for key in ("type", "enum") if key in schema}
    if "items" in schema:
        plain["items"] = _portable(schema["items"], definitions)
    if "properties" in schema:
        fields = {name: _portable(each, definitions) for name, each in schema["properties"].items()}
        plain |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return plain
