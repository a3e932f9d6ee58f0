"""Small projects, advisories and made-up secrets."""

import json
import random
import string

from trueup.facts.packages.formats import PUBLIC_OPERATORS


def made_up(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length))


TOKEN = "ghp_" + made_up(36, seed=1)
OTHER_TOKEN = "ghp_" + made_up(36, seed=2)
KEY_LINES = [made_up(64, seed) for seed in range(10, 22)]
PRIVATE_KEY = "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n".format(
    "RSA PRIVATE KEY", "\n".join(KEY_LINES)
)
PUBLIC_REGISTRY = f"https://packages.{PUBLIC_OPERATORS.split()[0]}.org"
OWN_REGISTRY = "https://packages.corp.example"


def dumps(**document):
    return json.dumps(document, indent=2) + "\n"


def lines(count, line="step()\n"):
    return line * count


def npm_project(direct, dev=None, **manifest):
    """A package.json with ranges, and its lockfile."""
    dev = dev or {}
    packages = {f"node_modules/{name}": {"version": v} for name, v in (direct | dev).items()}
    return {
        "package.json": dumps(
            dependencies={name: f"^{version}" for name, version in direct.items()},
            devDependencies={name: f"^{version}" for name, version in dev.items()},
            **manifest,
        ),
        "package-lock.json": dumps(lockfileVersion=3, packages={"": {}} | packages),
    }


def advisory(identifier, ecosystem, name, *events, **more):
    """`events` are such as "introduced 0" and "fixed 1.2.3"."""
    ranges = [{"type": "ECOSYSTEM", "events": [dict([event.split()]) for event in events]}]
    affected = [{"package": {"ecosystem": ecosystem, "name": name}, "ranges": ranges}]
    return {"id": identifier, "modified": "2025-01-02T00:00:00Z", "affected": affected, **more}


QS = advisory("GHSA-qs", "npm", "qs", "introduced 0", "fixed 6.5.3", aliases=["CVE-1"])

# A service that passes every check.
SERVICE = npm_project({"express": "5.1.0"}, {"vitest": "3.0.0"}) | {
    "tsconfig.json": dumps(compilerOptions={"strict": True}),
    "src/server.ts": (
        'import express from "express";\n'
        "const app = express();\n"
        'app.get("/items", (req, res) => res.json([process.env.DATABASE_URL]));\n'
        "app.listen(3000);\n"
    ),
    "src/server.test.ts": 'test("adds", () => {\n  expect(1 + 1).toBe(2);\n});\n',
    "openapi.yaml": "openapi: 3.1.0\n",
    "Dockerfile": "FROM node:24\n",
    ".env.example": "DATABASE_URL=\n",
}


def without(files, *names):
    return {name: text for name, text in files.items() if name not in names}


def statuses(report):
    return {name: check["status"] for name, check in report["checks"].items()}


def of_rule(report, name):
    return [finding for finding in report["findings"] if finding["rule"] == f"health/{name}"]
