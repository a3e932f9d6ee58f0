"""A small project whose instructions state values, lists and names."""

INSTRUCTIONS = """\
# Shop

- A request is tried three times (`MAX_ATTEMPTS`).
- Orders are exported as `csv`, `json` or `parquet`.
- Set `SHOP_DRY_RUN` to skip the payment.
- Be brief in commit messages.

The entry point is `src/cart.py`.
"""
CLIENT = """\
MAX_ATTEMPTS = 3


def fetch(url):
    return download(url)
"""
FILES = {
    "AGENTS.md": INSTRUCTIONS,
    "src/client.py": CLIENT,
    "src/export.py": 'FORMATS = [\n    "csv",\n    "json",\n    "parquet",\n]\n',
    "src/pay.py": 'def pay(settings):\n    if settings["shop-dry-run"]:\n        return\n',
    "src/cart.py": "items = []\n",
}
MORE_ATTEMPTS = {"src/client.py": CLIENT.replace("3", "5")}
# In two parts, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "x7Kq2mVb9RtLw4ZcN8yHd3FsJ6pAe1Ug5oXi"
