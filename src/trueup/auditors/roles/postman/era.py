"""Which generation of the daemon a configuration was written for. No key says so."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum

from trueup.auditors.roles.postman.layer import Layer


class Era(StrEnum):
    PONG = "pong"
    POST_PONG = "post-pong"
    MARKDOWN = "markdown"


_NO_REPLY = re.compile(
    r"\b(?:no|not|never|don't|needn't) (?:(?:need|have|necessary|required) )?(?:to )?"
    r"(?:send (?:an? |any )?)?(?:reply|replies|respond|response|answer|pong)\b"
    r"(?: (?:is|are|back|needed|required|necessary|expected))* (?:(?:to|for|by) )?(?:the )?"
    r"(?:(?:messages?|mail|pings?|notices?|notifications?) from )?postman(?![\w-])"
    r"|(?<![\w-])postman (?:(?:needs|requires|expects|wants) no"
    r"|(?:does not|doesn't|no longer) (?:need|require|expect|want)s?(?: an?| any)?)"
    r" (?:reply|replies|response|answer|pong)"
    r"|\b(?:reply|replies|replying|response|pong) to postman (?:is |are )?"
    r"(?:not (?:needed|required|necessary)|no longer|unnecessary)"
    # "Messages from postman need no reply", "A PING from postman: no reply needed".
    r"|(?:from postman|(?<![\w-])postman(?:'s)? (?:messages?|pings?|notices?|notifications?))"
    r"(?: (?:is|are)(?: [\w-]+){1,3})?[ :;,(—-]+(?:and )?(?:(?:needs?|requires?|expects?) no"
    r"|(?:do not|don't|does not|doesn't|never) (?:needs?|requires?|expects?)(?: an?| any)?"
    r"|no(?= \w+ (?:is )?(?:needed|required|necessary|expected))) (?:reply|replies|response|answer)"
    r"|postman ?(?:へ|に)の?は?(?:返信|返答|応答)は?(?:不要|しない)"
)


def infer_era(layers: Sequence[Layer], texts: Iterable[str]) -> tuple[Era, str]:
    """The era, and the evidence for it. `texts` are the files of the layers."""
    if any(layer.is_markdown for layer in layers):
        return Era.MARKDOWN, "it has a Markdown layer"
    if any("---" in edge.text for layer in layers for edge in layer.edges):
        return Era.MARKDOWN, "it has `---` edges"
    for text in texts:
        if _NO_REPLY.search(" ".join(text.lower().replace("`", "").split())):
            return Era.POST_PONG, "it is all TOML, and says that postman needs no reply"
    return Era.PONG, "it is all TOML, and doesn't say that postman needs no reply"
