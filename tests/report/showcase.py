"""A small project that gives every auditor something to say, as in the README's picture."""

from tests.support import ROOT

TEAM = """[postman]
ui_node = "desk"
edges = ["desk --- lead", "lead --- coder --- reviewer", "lead --- reviewer"]

[desk]
template = "Send each task to lead. Report DONE to the user. If lead is absent, tell the user."
[lead]
template = "Send tasks to coder. If coder is absent, send them to reviewer. Report DONE to desk."
[coder]
template = "Write the code."
[reviewer]
template = "Reply APPROVED to lead. If lead is absent, reply to coder."
"""
REQUIREMENTS = """- [x] **CART-001**: When an item is added, the cart shall total its price.
- [x] **CART-002**: When the cart is empty, the shop shall refuse checkout.
- [ ] **CART-003**: The cart shall keep items for a day.
"""
APP = """import os

from flask import Flask

app = Flask(os.environ["SHOP_NAME"])


# @spec CART-001, CART-009
@app.route("/total")
def total():
    return "0"


if __name__ == "__main__":
    app.run()
"""


def build_showcase(project):
    host = ROOT / "examples/protocol/Acme.Core"
    project.commit(
        {
            **{str(p.relative_to(host)): p.read_bytes() for p in host.rglob("*.md")},
            "AGENTS.md": "# Rules\n\nQueries live in `src/store.py`.\n",
            "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["flask"]\n',
            "team/postman.toml": TEAM,
            "docs/specs/cart-specs.md": REQUIREMENTS,
            "src/app.py": APP,
            "src/store.py": "def load():\n    return []\n",
            "tests/test_cart.py": "# @spec CART-001\ndef test_total():\n    assert total()\n",
        }
    )
    project.move("src/store.py", "src/db/store.py")
    project.commit()
    return project
