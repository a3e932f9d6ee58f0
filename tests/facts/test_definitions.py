from trueup.facts.definitions import defined_in


def test_definitions_are_told_from_uses():
    text = "LIMIT = 3\nclass Store:\n    def load(self):\n        rows = fetch_rows()\n"
    assert defined_in(text) == {"LIMIT", "Store", "load"}
