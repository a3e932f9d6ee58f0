"""Draw the pictures in docs/images from trueup's real output. It needs Chromium on the PATH.

usage: python -m scripts.pictures
"""

import html
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from tests.action.workflow import Workflow
from tests.support import COMMAND, ROOT, Project

# The tutorial's repository.
SHOP = {
    "AGENTS.md": (
        "# Shop\n\nQueries live in `src/store.py`.\n\nRun `npm run lint` before you commit.\n"
    ),
    "package.json": '{"scripts": {"lint": "eslint ."}}\n',
    "src/store.py": "def load_rows(): return []\n",
}
STYLE = """
body { margin: 0; font: 15px/1.5 "DejaVu Sans", sans-serif; color: #1f2328 }
pre, code { font: 13px/1.45 "DejaVu Sans Mono", monospace }
pre { margin: 0; padding: 14px 18px; white-space: pre-wrap; background: #f3f4f6 }
.terminal { background: #16181d; color: #dfe2e7 }
.comment { padding: 4px 22px 20px; border: 1px solid #c9ced6 }
.sgr1 { font-weight: bold } .sgr2 { opacity: .65 } .sgr31 { color: #ff7b72 }
.sgr32 { color: #7ee787 } .sgr33 { color: #e3b341 } .sgr36 { color: #79c0ff }
"""


def stopped_commit(folder):
    shop = Project(folder / "shop")
    shop.commit(SHOP)
    shop.move("src/store.py", "src/db/store.py")
    environment = os.environ | {"FORCE_COLOR": "1"}
    hook = subprocess.run(
        [*COMMAND, "hook"], cwd=shop.path, env=environment, capture_output=True, text=True
    )
    typed = '$ git mv src/store.py src/db/store.py\n$ git commit -m "Move the store"\n'
    text = html.escape(typed + (hook.stdout + hook.stderr).replace(str(folder), "~").rstrip())
    coloured = re.sub(r"\x1b\[([\d;]*)m", _as_tag, text)
    return f'<pre class="terminal">{coloured}</pre>'


def _as_tag(escape):
    if escape[1] in ("", "0"):
        return "</span>"
    return f'<span class="{" ".join(f"sgr{code}" for code in escape[1].split(";"))}">'


def review(folder):
    job = Workflow(folder, SHOP)
    try:
        job.origin.commit({"package.json": SHOP["package.json"].replace('"lint"', '"lint:js"')})
        job.run()
        (comment,) = job.github.conversation
    finally:
        job.github.close()
    rendered = MarkdownIt().render(comment["body"]).replace("<details>", "<details open>")
    return f'<div class="comment">{rendered}</div>'


def main():
    for role in ("AUTHOR", "COMMITTER"):
        os.environ[f"GIT_{role}_NAME"] = "Shop"
        os.environ[f"GIT_{role}_EMAIL"] = "shop@example.com"
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        folder = Path(temporary).resolve()
        pictures = {"stopped-commit": stopped_commit(folder), "review": review(folder)}
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 920, "height": 200}, device_scale_factor=1.5)
        for name, body in pictures.items():
            page.set_content(f"<!doctype html><style>{STYLE}</style>{body}")
            page.locator("body").screenshot(path=ROOT / f"docs/images/{name}.png")


if __name__ == "__main__":
    main()
