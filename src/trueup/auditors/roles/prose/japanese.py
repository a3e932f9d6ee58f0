"""Japanese sentences, where a particle after the name gives its part and the verb comes last."""

import re
from collections.abc import Iterator

from trueup.auditors.roles.prose.clauses import REACH
from trueup.auditors.roles.prose.routes import Route, Way, through_go_betweens
from trueup.auditors.roles.prose.sentences import Sentence, Token

_JOINER = re.compile(r"と|や|か|または|および|及び|もしくは|,|/")
_TO = re.compile(r"(?:の両方|ノード)?(?:宛て?に?|に(?!よ|つい|関|とって)|へ|まで)")
_THROUGH = re.compile(r"を?(?:経由|通し|通じ|介し)")
_SUBJECT = re.compile(r"[がは]")
_SEND = re.compile(
    "送|報告|連絡|伝え|伝達|依頼|返信|返答|返し|返す|通知|渡|相談|委譲|委任|エスカレ|提出|共有"
    "|知らせ|確認|質問|回し|回す|差し戻|任せ|届け"
)
_NEGATION = re.compile(
    r"ない(?!場合|とき|時|なら|と)|ません|禁止|不可|不要|厳禁|ならない|だめ|ダメ|せず|な$"
)
_MUST = re.compile(r"なければならない|なくてはならない|忘れない|忘れず")
_ABSENT = re.compile(
    "不在|オフライン|(?:い|居|存在し|含まれ(?:てい)?|見つから|表示され(?:てい)?|載ってい|応答し|に)ない"
    "|(?:応答|返信|返事)[がの]?(?:ない|無い|なし)|(?:いな|にな|に無)けれ|いません"
)
_WAITING = re.compile("待[つちっ機]|受け取|受信|届いた")
_COPING = re.compile("再試行|リトライ|再送|保存|記録|続け|続行|中断|停止|ユーザー")


def read_routes(sentence: Sentence) -> list[Route]:
    return through_go_betweens(list(_routes(sentence)))


def _routes(sentence: Sentence) -> Iterator[Route]:
    tokens = sentence.tokens
    group: list[Token] = []
    subject = None
    for place, token in enumerate(tokens[:-1]):
        particle = tokens[place + 1].word
        if _ABSENT.search(token.word) or re.search("場合|たら|とき|なら", token.word):
            subject = None  # That was the subject of the condition.
        if not token.node:
            continue
        group.append(token)
        if _JOINER.fullmatch(particle):
            continue
        way = Way.GO_BETWEEN if _THROUGH.match(particle) else Way.DIRECT
        if _SUBJECT.match(particle):
            subject = token
        elif (way is Way.GO_BETWEEN or _TO.match(particle)) and _is_sent(tokens, place):
            for each in group:
                opening = tokens[0].start
                yield Route(sentence, each, subject, way, True, False, tuple(group), opening)
        group = []


def _is_sent(tokens: list[Token], place: int) -> bool:
    rest = "".join(token.word for token in tokens[place + 1 : place + 1 + REACH])
    if not (verb := _SEND.search(rest)):
        return False
    ending = re.split(r"[,(]|[a-z]", rest[verb.start() :])[0]
    return not _NEGATION.search(_MUST.sub("", ending))


def absent_nodes(sentence: Sentence) -> frozenset[str] | None:
    """Who can't be reached, if the sentence is about that. Empty when it doesn't say."""
    for place, token in enumerate(sentence.tokens):
        if _ABSENT.search(token.word):
            earlier = [
                each.node for each in sentence.tokens[max(0, place - 4) : place] if each.node
            ]
            if earlier or "talks_to_line" in sentence.words or "応答" in token.word:
                return frozenset(earlier[-1:])
    return None


def has_fallback(sentence: Sentence) -> bool:
    return any(_COPING.search(token.word) for token in sentence.tokens)


def awaits(sentence: Sentence, place: int) -> bool:
    following = sentence.tokens[place + 1 : place + 2]
    return any(_WAITING.search(token.word[:8]) for token in following)
