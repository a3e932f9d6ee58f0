"""A stateful stand-in for GitHub on loopback, with one pull request backed by a real repository."""

import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from openapi_schema_validator import OAS30Validator

BOT = "github-actions[bot]"
TOKEN = "dummy-token-for-tests"
PULL = "/repos/acme/app/pulls/7"


class RefusalError(Exception):
    def __init__(self, status, message, headers=None):
        self.status, self.body, self.headers = status, {"message": message}, headers or {}
        if status == 422:
            self.body = {"message": "Unprocessable Entity", "errors": [message]}


class GitHub:
    def __init__(self, origin, prefix=""):
        self.origin, self.prefix = origin, prefix
        self.requests, self.violations = [], []
        self.reviews, self.comments, self.conversation = [], [], []
        self.can_write = self.can_resolve = True
        self.page_size = 100
        self.without_patch, self.too_large = set(), set()
        self.has_pending_review = False
        # Each takes the method, the path and a function that performs the request.
        self.interceptors = []
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.github = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    @property
    def open_comments(self):
        return [c for c in self.comments if not (c["resolved"] or c["minimised"])]

    @property
    def writes(self):
        return [(m, path) for m, path, body in self.requests if _is_write(m, body)]

    def fail(self, method, ending, *refusals, after_working=False):
        """Answer the next matching requests with these refusals."""
        pending = list(refusals)

        def intercept(own_method, path, perform):
            if pending and own_method == method and path.endswith(ending):
                if after_working:
                    perform()
                raise pending.pop(0)

        self.interceptors.append(intercept)

    def add_comment(self, body, login, into=None, **fields):
        number = len(self.comments) + len(self.conversation) + 1
        comment = {"id": number, "node_id": f"C{number}", "body": body, "user": {"login": login}}
        comment |= {"resolved": False, "minimised": False, **fields}
        (self.comments if into is None else into).append(comment)
        return comment

    def files(self):
        listed = self.origin.git("diff", "--name-status", "-M", "main...topic").splitlines()
        for _, *names in (line.split("\t") for line in listed[:3000]):
            diff = self.origin.output("diff", "-M", "main...topic", "--", *names)
            has_patch = "\n@@" in diff and names[-1] not in self.without_patch
            patch = {"patch": diff[diff.index("\n@@") + 1 : -1]} if has_patch else {}
            yield {"filename": names[-1], **patch}

    def answer(self, method, target, headers, body):
        path, query = urlsplit(target).path, parse_qs(urlsplit(target).query)
        self.requests.append((method, path, body))
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            raise RefusalError(401, "Bad credentials")
        if not path.endswith("/graphql"):
            assert path.startswith(self.prefix + "/repos/acme/app/")
            path = path.removeprefix(self.prefix)
            _validate(method, path, body)
        for intercept in self.interceptors:
            intercept(method, path, lambda: self._route(method, path, body))
        reply = self._route(method, path, body)
        if not isinstance(reply, list):
            return reply, {}
        size, page = (
            min(int(query.get("per_page", [30])[0]), self.page_size),
            int(query.get("page", [1])[0]),
        )
        following = f'<{self.url}{self.prefix}{path}?per_page={size}&page={page + 1}>; rel="next"'
        return reply[(page - 1) * size : page * size], {"Link": following} if len(
            reply
        ) > page * size else {}

    def _route(self, method, path, body):
        if _is_write(method, body) and not self.can_write:
            raise RefusalError(403, "Resource not accessible by integration")
        if len((body or {}).get("body", "")) > 65_536:
            raise RefusalError(422, "Body is too long")
        if path.endswith("/graphql"):
            return self._graphql(body["query"], body["variables"])
        if method == "PATCH":
            comment = next(
                c for c in self.comments + self.conversation if path.endswith(f"/{c['id']}")
            )
            assert comment["user"]["login"] == BOT
            comment["body"] = body["body"]
            return comment
        sides = {"head": "topic", "base": "main"}
        routes = {
            f"GET {PULL}": lambda: (
                {"number": 7}
                | {k: {"sha": self.origin.git("rev-parse", v)} for k, v in sides.items()}
            ),
            "GET /repos/acme/app/pulls": lambda: [routes[f"GET {PULL}"]()],
            f"GET {PULL}/files": lambda: list(self.files()),
            f"GET {PULL}/comments": lambda: self.comments,
            f"POST {PULL}/reviews": lambda: self._review(body),
            "GET /repos/acme/app/issues/7/comments": lambda: self.conversation,
            "POST /repos/acme/app/issues/7/comments": lambda: self.add_comment(
                body["body"], BOT, self.conversation
            ),
        }
        return routes[f"{method} {path}"]()

    def _review(self, review):
        assert review["event"] == "COMMENT"
        assert review["body"]
        if self.has_pending_review:
            raise RefusalError(422, "User can only have one pending review per pull request")
        if len(review["comments"]) > 32:
            raise RefusalError(422, "was submitted too quickly")
        patches = {file["filename"]: self._patch_of(file) for file in self.files()}
        for comment in review["comments"]:
            self._check(comment, patches)
        self.reviews.append(review)
        for comment in review["comments"]:
            self.add_comment(login=BOT, **comment)
        return {"id": len(self.reviews)}

    def _patch_of(self, file):
        return file.get("patch") or self.origin.output(
            "diff", "main...topic", "--", file["filename"]
        )

    def _check(self, comment, patches):
        if comment["path"] not in patches:
            raise RefusalError(422, "Path could not be resolved")
        if comment["path"] in self.too_large:
            raise RefusalError(422, "diff too large")
        if len(comment["body"]) > 65_536:
            raise RefusalError(422, "Body is too long")
        if comment.get("start_line", 0) >= comment["line"]:
            raise RefusalError(422, "start line must precede the end line")
        headers = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))?", patches[comment["path"]])
        hunks = [range(int(start), int(start) + int(size or 1)) for start, size in headers]
        if not (hunk := next((each for each in hunks if comment["line"] in each), None)):
            raise RefusalError(422, "line must be part of the diff")
        if comment.get("start_line", comment["line"]) not in hunk:
            raise RefusalError(422, "start line must be part of the same hunk")

    def _graphql(self, query, variables):
        firsts = {c["node_id"]: c for c in self.comments if "in_reply_to_id" not in c}
        if "resolveReviewThread" in query:
            if not self.can_resolve:
                return {"data": {"resolveReviewThread": None}, "errors": [{"type": "FORBIDDEN"}]}
            firsts[variables["threadId"].removeprefix("T")]["resolved"] = True
            return {"data": {"resolveReviewThread": {"thread": {"id": variables["threadId"]}}}}
        if "minimizeComment" in query:
            firsts[variables["subjectId"]]["minimised"] = True
            return {"data": {"minimizeComment": {"clientMutationId": None}}}
        if "reviewThreads" not in query:
            return {"data": {"viewer": {"login": BOT}}}
        start = int(variables["after"] or 0)
        nodes = [
            {"id": f"T{key}", "isResolved": c["resolved"], "viewerCanResolve": True}
            | {"comments": {"nodes": [{"id": key}]}}
            for key, c in firsts.items()
        ]
        end = start + self.page_size
        threads = {
            "nodes": nodes[start:end],
            "pageInfo": {"hasNextPage": end < len(nodes), "endCursor": str(end)},
        }
        return {"data": {"repository": {"pullRequest": {"reviewThreads": threads}}}}


def _is_write(method, body):
    return method != "GET" and not (body or {}).get("query", "").startswith("query")


def _validate(method, path, body):
    """Check a request against GitHub's own description, where that is at hand."""
    if not (shared := os.environ.get("TRUEUP_SHARED")) or path.endswith("/pulls"):
        return
    description = json.loads((Path(shared) / "reference/github-rest-subset.json").read_bytes())
    (operation,) = (
        operations[method.lower()]
        for template, operations in description["paths"].items()
        if re.fullmatch(
            re.sub(r"\{(owner|repo)\}", r"\\w+", re.sub(r"\{\w+_\w+\}", r"\\d+", template)), path
        )
    )
    if body is not None:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        OAS30Validator({**schema, "components": description["components"]}).validate(body)


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        github, size = self.server.github, int(self.headers.get("Content-Length") or 0)
        body = json.loads(self.rfile.read(size)) if size else None
        try:
            status, (reply, headers) = (
                200,
                github.answer(self.command, self.path, self.headers, body),
            )
        except RefusalError as refusal:
            status, reply, headers = refusal.status, refusal.body, refusal.headers
        except Exception as error:
            github.violations.append(f"{self.command} {self.path}: {error!r}")
            status, reply, headers = 400, {}, {}
        if status is None:
            return  # The connection closes with no answer.
        data = json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _handle  # noqa: N815

    def log_message(self, *args):
        pass
