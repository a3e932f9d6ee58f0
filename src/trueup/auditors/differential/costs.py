"""What an audit is likely to cost, and what it did cost."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from trueup.auditors.differential.calls import Caller, Spending, tokens_in
from trueup.auditors.differential.rounds import WAYS, unanswered
from trueup.auditors.differential.subjects import Subject
from trueup.auditors.differential.voting import RERUN_SIZE
from trueup.model.backend import Price

# A guess at one answer, with some thinking before it.
_TOKENS_AN_ANSWER = 500


@dataclass(frozen=True)
class Estimate:
    calls: int
    # With a rerun in every direction, and a call to sort each requirement's differences.
    most_calls: int
    recalled: int
    # How many requirements the cap has no room for.
    left_out: int
    input_tokens: int
    output_tokens: int

    def describe(self, price: Price | None) -> str:
        dollars = price.of(self.input_tokens, self.output_tokens) if price else None
        cached = f", {self.recalled:,} more from the cache" if self.recalled else ""
        capped = (
            f" The cap leaves out {self.left_out} of the requirements." if self.left_out else ""
        )
        return (
            f"{_calls(self.calls)}{cached}; about {self.input_tokens:,} tokens in and "
            f"{self.output_tokens:,} out; estimated cost {_money(dollars)}. "
            f"Drifts and reruns can take that to {_calls(self.most_calls)}.{capped}"
        )


def estimate(subjects: Sequence[Subject], caller: Caller | None) -> Estimate:
    cap = caller.max_calls if caller else None
    calls = most = recalled = left_out = tokens = 0
    for subject in subjects:
        questions = list(unanswered(subject, caller))
        if cap is None or calls + len(questions) <= cap:
            calls += len(questions)
            recalled += 2 * len(WAYS) * subject.runs - len(questions)
            reruns = 2 * len(WAYS) * RERUN_SIZE if subject.runs < RERUN_SIZE else 0
            most += len(questions) + reruns + 1
            tokens += sum(tokens_in(question.text) for question in questions)
        else:
            left_out += 1
    # Each comparison also reads one blind answer.
    read = tokens + calls // 2 * _TOKENS_AN_ANSWER
    most = most if cap is None else min(most, cap)
    return Estimate(calls, most, recalled, left_out, read, calls * _TOKENS_AN_ANSWER)


def describe_spending(spending: Spending) -> str:
    cached = f", with {spending.recalled:,} more from the cache" if spending.recalled else ""
    if not spending.calls:
        return "Spent nothing: every answer was in the cache." if cached else "Spent nothing."
    about = "about " if spending.is_guessed else ""
    return (
        f"Spent {_calls(spending.calls)}{cached}: {about}{spending.input_tokens:,} tokens in and "
        f"{spending.output_tokens:,} out; cost {_money(spending.dollars)}."
    )


def _calls(number: int) -> str:
    return f"{number:,} call{'' if number == 1 else 's'}"


def _money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown (--price gives the model's price)"
    return "under $0.01" if 0 < dollars < 0.005 else f"${dollars:,.2f}"
