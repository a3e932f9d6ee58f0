"""What the rules look at. The runs need consent, so the command has made them beforehand."""

from trueup.auditors.contract import BaseSurvey, Context
from trueup.auditors.differential.results import Result
from trueup.auditors.differential.settings import Options
from trueup.auditors.differential.voting import Classification


class Survey(BaseSurvey):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # No base is audited, since that would double the cost: every verdict is about the head.
        self.results = () if context.is_base else context.options_as(Options).results

    def classified(self, code: Classification) -> list[Result]:
        return [result for result in self.results if result.classification is code]
