"""What the rule looks at. A model needs consent, so the command has asked it beforehand."""

from trueup.auditors.contract import BaseSurvey, Context
from trueup.auditors.recheck.settings import Options


class Survey(BaseSurvey):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # A verdict is about the change itself, so the base has none.
        self.candidates = () if context.is_base else context.options_as(Options).candidates
