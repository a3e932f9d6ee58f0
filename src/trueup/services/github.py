"""One pull request on GitHub. Nothing here can commit, push, approve or request changes."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from trueup.services.github_http import Connection, GitHubError

_THREADS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved viewerCanResolve comments(first: 1) { nodes { id } } }
    } } } }"""
_RESOLVE = """mutation($threadId: ID!) {
  resolveReviewThread(input: {threadId: $threadId}) { thread { id } } }"""
_MINIMISE = """mutation($subjectId: ID!) {
  minimizeComment(input: {subjectId: $subjectId, classifier: OUTDATED}) { clientMutationId } }"""

Reply = TypeVar("Reply", bound=BaseModel)


class User(BaseModel):
    login: str


class Comment(BaseModel):
    id: int
    node_id: str = ""
    body: str = ""
    # None for a deleted account.
    user: User | None = None
    in_reply_to_id: int | None = None


class Side(BaseModel):
    sha: str


class Pull(BaseModel):
    number: int
    head: Side
    base: Side


class ChangedFile(BaseModel):
    filename: str
    patch: str | None = None


class Thread(BaseModel):
    id: str
    is_resolved: bool
    can_resolve: bool


def _parse(model: type[Reply], reply: object) -> Reply:
    try:
        return model.model_validate(reply)
    except ValidationError as error:
        raise GitHubError(0, f"GitHub's answer is not a {model.__name__.lower()}") from error


def find_pull(connection: Connection, repository: str, branch: str, commit: str) -> Pull | None:
    """The open pull request whose head is `commit`. `branch` reads OWNER:NAME."""
    listed = connection.pages(f"/repos/{repository}/pulls?head={quote(branch, safe='')}")
    return next((p for each in listed if (p := _parse(Pull, each)).head.sha == commit), None)


class PullRequest:
    def __init__(
        self, connection: Connection, graphql_url: str, repository: str, number: int
    ) -> None:
        self._connection = connection
        self._graphql_url = graphql_url
        self._repository = repository
        self._number = number
        self._pulls = f"/repos/{repository}/pulls"
        self._issues = f"/repos/{repository}/issues"

    def head(self) -> str:
        return _parse(Pull, self._connection.call("GET", f"{self._pulls}/{self._number}")).head.sha

    def patches(self, paths: Collection[str]) -> dict[str, str | None]:
        """GitHub's hunks for these files. It lists no more than it has to."""
        found: dict[str, str | None] = {}
        for item in self._connection.pages(f"{self._pulls}/{self._number}/files"):
            if (file := _parse(ChangedFile, item)).filename in paths:
                found[file.filename] = file.patch
            if len(found) == len(paths):
                break
        return found

    def review_comments(self) -> list[Comment]:
        listed = self._connection.pages(f"{self._pulls}/{self._number}/comments")
        return [_parse(Comment, each) for each in listed]

    def conversation(self) -> list[Comment]:
        listed = self._connection.pages(f"{self._issues}/{self._number}/comments")
        return [_parse(Comment, each) for each in listed]

    def is_own(self, comment: Comment) -> bool:
        return comment.user is not None and comment.user.login in self._logins

    def post_review(self, commit: str, body: str, comments: Sequence[Mapping[str, object]]) -> None:
        review = {"commit_id": commit, "event": "COMMENT", "body": body, "comments": comments}
        self._connection.call("POST", f"{self._pulls}/{self._number}/reviews", review)

    def edit_review_comment(self, comment: Comment, body: str) -> None:
        self._connection.call("PATCH", f"{self._pulls}/comments/{comment.id}", {"body": body})

    def post_comment(self, body: str) -> None:
        self._connection.call("POST", f"{self._issues}/{self._number}/comments", {"body": body})

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._connection.call("PATCH", f"{self._issues}/comments/{comment.id}", {"body": body})

    def threads(self) -> dict[str, Thread]:
        """Each thread, by the node id of its first comment."""
        owner, _, name = self._repository.partition("/")
        found, cursor = {}, None
        for _ in range(100):
            data = self._graphql(
                _THREADS, owner=owner, name=name, number=self._number, after=cursor
            )
            try:
                page = data["repository"]["pullRequest"]["reviewThreads"]
                for node in page["nodes"]:
                    for first in node["comments"]["nodes"][:1]:
                        found[first["id"]] = Thread(
                            id=node["id"],
                            is_resolved=node["isResolved"],
                            can_resolve=node["viewerCanResolve"],
                        )
                if not page["pageInfo"]["hasNextPage"]:
                    break
                cursor = page["pageInfo"]["endCursor"]
            except (KeyError, TypeError, ValidationError) as error:
                raise GitHubError(0, "GitHub's answer is not a list of threads") from error
        return found

    def resolve(self, thread: Thread) -> None:
        self._graphql(_RESOLVE, threadId=thread.id)

    def minimise(self, comment: Comment) -> None:
        self._graphql(_MINIMISE, subjectId=comment.node_id)

    @cached_property
    def _logins(self) -> tuple[str, ...]:
        """`GET /user` is closed to a workflow's token, and GraphQL may drop a bot's suffix."""
        try:
            login = _parse(User, self._graphql("query { viewer { login } }").get("viewer")).login
        except GitHubError:
            return ("github-actions[bot]",)
        return login, f"{login}[bot]"

    def _graphql(self, query: str, **variables: object) -> Any:
        return self._connection.graphql(self._graphql_url, query, **variables)
