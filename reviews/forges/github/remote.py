"""The calls of `reviews.forges.remote.Remote`, in GitHub's API."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from reviews.errors import NotFound
from reviews.forges.errors import ForgeError
from reviews.forges.github.ci import read_ci
from reviews.forges.github.client import Client
from reviews.forges.remote import Anchored, Event
from reviews.forges.shapes import Account, InlineComment, Issue, Pull, Remark, Review, Shape, Thread, read_shape
from reviews.rules.vocabulary import CiState

# REST does not say whether a thread is resolved.
_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved resolvedBy { login } comments(first: 1) { nodes { fullDatabaseId } } }
  } } }
}"""
_RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }"


class GitHub(Client):
    name = "GitHub"
    git_permission = "Give the token or App the permission 'Contents: {level}'."
    resolves_threads = True

    def git_credentials(self) -> str:
        return f"x-access-token:{self.token}"

    def full_name(self) -> str:
        if not (found := self.find("")):
            message = f"GitHub has no repository {self.slug} that these credentials may see."
            raise NotFound("unknown_github_repository", f"{message} Check the name, and give the token access to it.")
        if "full_name" not in found:
            raise ForgeError("github_answer", f"{self.settings.api} is not GitHub's API. Check `url` under [github].")
        return str(found["full_name"])

    def check_reading(self) -> None:
        for pull in self.get("pulls", state="all", per_page=1):
            for listing in ("status", "check-runs"):
                self.get(f"commits/{pull['head']['sha']}/{listing}", per_page=1)
        self.get("issues", per_page=1)

    def pull(self, number: int) -> Pull:
        if found := self.find(f"pulls/{number}"):
            return _read(Pull, found)
        self.full_name()
        raise NotFound("unknown_pull_request", f"{self.slug} has no pull request {number}. Check the number.")

    def recent_pulls(self, state: str) -> Iterator[Pull]:
        return (_read(Pull, one) for one in self.each("pulls", state=state, sort="updated", direction="desc"))

    def pull_based_on(self, branch: str) -> int | None:
        return next((one["number"] for one in self.get("pulls", base=branch, state="open", per_page=1)), None)

    def pull_merged_as(self, commit: str) -> Pull | None:
        listed = (_read(Pull, one) for one in self.each(f"commits/{commit}/pulls"))
        return next((self.pull(one.number) for one in listed if one.merge_commit_sha == commit and one.merged_at), None)

    def account(self, login: str) -> Account | None:
        found = self.find(f"/users/{login}")
        return _read(Account, found) if found else None

    def issue(self, number: int) -> Issue | None:
        found = self.find(f"issues/{number}")
        return _read(Issue, found) if found else None

    def own_issues(self, since: datetime) -> Iterator[Issue]:
        listed = self.each("issues", creator=self.login, state="all", since=since.strftime("%Y-%m-%dT%H:%M:%SZ"))
        return (_read(Issue, one) for one in listed)

    def remarks(self, number: int) -> list[Remark]:
        return [_read(Remark, one) for one in self.each(f"issues/{number}/comments")]

    def reviews(self, number: int) -> list[Review]:
        listed = [_read(Review, one) for one in self.each(f"pulls/{number}/reviews")]
        return [review for review in listed if review.state != "PENDING"]

    def inline_comments(self, number: int) -> list[InlineComment]:
        return [_read(InlineComment, one) for one in self.each(f"pulls/{number}/comments")]

    def threads(self, number: int) -> dict[int, Thread]:
        threads, after = {}, None
        owner, name = self.slug.split("/")
        while True:
            page = self.graphql(_THREADS, owner=owner, name=name, number=number, after=after)
            page = page["repository"]["pullRequest"]["reviewThreads"]
            for node in page["nodes"]:
                for first in node["comments"]["nodes"]:
                    resolver = (node["resolvedBy"] or {}).get("login", "")
                    thread = Thread(id=node["id"], resolved=node["isResolved"], resolver=resolver)
                    threads[int(first["fullDatabaseId"])] = thread
            if not page["pageInfo"]["hasNextPage"]:
                return threads
            after = page["pageInfo"]["endCursor"]

    def ci_state(self, head: str) -> CiState:
        return read_ci(self, head)

    def branch_tip(self, branch: str) -> str | None:
        ref = self.find(f"git/ref/heads/{branch}")
        return ref["object"]["sha"] if ref else None

    def set_status(self, head: str, context: str, state: str, text: str, page: str) -> None:
        target = {"target_url": page} if page else {}
        self.write("POST", f"statuses/{head}", state=state, description=text, context=context, **target)

    def post_review(self, number: int, head: str, event: Event, body: str, comments: list[Anchored]) -> Review:
        review = {"commit_id": head, "event": event, "body": body, "comments": list(map(_inline, comments))}
        return _read(Review, self.write("POST", f"pulls/{number}/reviews", **review))

    def post_remark(self, number: int, body: str) -> Remark:
        return _read(Remark, self.write("POST", f"issues/{number}/comments", body=body))

    def edit(self, number: int, written: Remark, body: str) -> None:
        if isinstance(written, Review):
            self.write("PUT", f"pulls/{number}/reviews/{written.id}", body=body)
        else:
            self.write("PATCH", f"issues/comments/{written.id}", body=body)

    def dismiss(self, number: int, review: Remark, cause: str) -> None:
        self.write("PUT", f"pulls/{number}/reviews/{review.id}/dismissals", message=cause)

    def resolve(self, thread: Thread) -> None:
        try:
            self.graphql(_RESOLVE, id=thread.id)
        except ForgeError as error:
            if error.code != "github_permission":
                raise
            advice = self.git_permission.format(level="read and write")
            raise ForgeError(error.code, f"GitHub says: {error.said}. {advice}", error.status, error.said) from None

    def file_issue(self, title: str, body: str) -> Issue:
        return _read(Issue, self.write("POST", "issues", title=title, body=body))

    def merge(self, number: int, head: str) -> None:
        self.write("PUT", f"pulls/{number}/merge", sha=head, merge_method=self.settings.merge_method)

    def close(self, number: int) -> None:
        self.write("PATCH", f"pulls/{number}", state="closed")

    def delete_branch(self, branch: str) -> None:
        self.write("DELETE", f"git/refs/heads/{branch}")


def _inline(comment: Anchored) -> dict[str, Any]:
    start = {"start_line": comment.first_line, "start_side": "RIGHT"} if comment.first_line < comment.last_line else {}
    return {"path": comment.path, "line": comment.last_line, "side": "RIGHT", "body": comment.body, **start}


def _read(shape: type[Shape], data: Any) -> Shape:
    return read_shape(shape, data, GitHub.name)
