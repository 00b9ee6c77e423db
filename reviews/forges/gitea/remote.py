"""The calls of `reviews.forges.remote.Remote`, in Gitea's API. Its answers are put into GitHub's words."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from reviews.errors import NotFound
from reviews.forges.conversation import is_ours
from reviews.forges.errors import ForgeError, Unavailable
from reviews.forges.gitea.client import Client
from reviews.forges.remote import Anchored, Event, is_own_status, worst_ci
from reviews.forges.shapes import Account, InlineComment, Issue, Pull, Remark, Review, Shape, Thread, read_shape
from reviews.rules.vocabulary import CiState

# The others are drafts, and requests for a review.
_REVIEW_STATES = {"APPROVED": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}
_STATUS_STATES = {"success": CiState.PASSING, "skipped": CiState.PASSING, "pending": CiState.PENDING}
_ACTIONS_ID = -2  # the account that workflows write as


class Gitea(Client):
    name = "Gitea"
    git_permission = "Let the token and its account {level} the repository."
    resolves_threads = False

    def git_credentials(self) -> str:
        return f"review-ledger:{self.token}"

    def full_name(self) -> str:
        if not (found := self.find("")):
            message = f"Gitea has no repository {self.slug} that this token may see."
            raise NotFound("unknown_github_repository", f"{message} Check the name, and give its account access.")
        if "full_name" not in found:
            raise ForgeError("github_answer", f"{self.settings.url} is not a Gitea. Check `url` under [gitea].")
        return str(found["full_name"])

    def check_reading(self) -> None:
        for listing in ("pulls", "issues"):
            self.get(listing, limit=1)

    def pull(self, number: int) -> Pull:
        if not (found := self.find(f"pulls/{number}")):
            self.full_name()
            raise NotFound("unknown_pull_request", f"{self.slug} has no pull request {number}. Check the number.")
        if found.get("state") == "closed":
            # Gitea goes on naming the branch's tip, also for commits that were pushed after the merge.
            for ref in self.find(f"git/refs/pull/{number}/head") or []:
                found["head"]["sha"] = ref["object"]["sha"]
        return self._pull(found)

    def recent_pulls(self, state: str) -> Iterator[Pull]:
        # One whose commits Gitea has lost is listed as null, or without a head.
        listed = self.each("pulls", state=state, sort="recentupdate")
        return (self._pull(one) for one in listed if one and one["head"]["sha"])

    def pull_based_on(self, branch: str) -> int | None:
        return next((one["number"] for one in self.get("pulls", base_branch=branch, state="open", limit=1)), None)

    def pull_merged_as(self, commit: str) -> Pull | None:
        found = self.find(f"commits/{commit}/pull")
        return self.pull(found["number"]) if found else None

    def account(self, login: str) -> Account | None:
        found = self.find(f"/users/{login}")
        return read_shape(Account, self._user(found), self.name) if found else None

    def issue(self, number: int) -> Issue | None:
        found = self.find(f"issues/{number}")
        return self._read(Issue, found) if found else None

    def own_issues(self, since: datetime) -> Iterator[Issue]:
        own = {"created_by": self.login, "type": "issues", "since": since.strftime("%Y-%m-%dT%H:%M:%SZ")}
        return (self._read(Issue, one) for one in self.each("issues", state="all", **own))

    def remarks(self, number: int) -> list[Remark]:
        return [self._read(Remark, one) for one in self.each(f"issues/{number}/comments")]

    def reviews(self, number: int) -> list[Review]:
        listed = self._submitted(number)
        # An edit changes the text that the timeline shows, and not the review's own. Without a page it comes whole.
        timeline = (self.get(f"issues/{number}/timeline") or []) if listed else []
        shown = {one["review_id"]: one["body"] for one in timeline if one and one["type"] == "review"}
        return [self._review(one | {"body": shown.get(one["id"], one["body"])}) for one in listed]

    def inline_comments(self, number: int) -> list[InlineComment]:
        return [comment for comment, _ in self._inline(number)]

    def threads(self, number: int) -> dict[int, Thread]:
        firsts = ((one, resolver) for one, resolver in self._inline(number) if not one.in_reply_to_id)
        return {one.id: Thread(resolved=bool(resolver), resolver=resolver) for one, resolver in firsts}

    def ci_state(self, head: str) -> CiState:
        try:
            statuses = list(self.each(f"commits/{head}/status", "statuses"))
        except ForgeError:
            return CiState.UNKNOWN
        others = [one for one in statuses if not is_own_status(one["context"], self.settings)]
        return worst_ci(_STATUS_STATES.get(one["status"], CiState.FAILING) for one in others)

    def branch_tip(self, branch: str) -> str | None:
        found = self.find(f"branches/{branch}")
        return found["commit"]["id"] if found else None

    def set_status(self, head: str, context: str, state: str, text: str, page: str) -> None:
        self.write("POST", f"statuses/{head}", state=state, description=text, context=context, target_url=page)

    def post_review(self, number: int, head: str, event: Event, body: str, comments: list[Anchored]) -> Review:
        self._discard_draft(number)
        inline = [{"path": one.path, "new_position": one.last_line, "body": one.body} for one in comments]
        review = {"commit_id": head, "event": "APPROVED" if event == "APPROVE" else event, "body": body}
        return self._review(self.write("POST", f"pulls/{number}/reviews", comments=inline, **review))

    def post_remark(self, number: int, body: str) -> Remark:
        return self._read(Remark, self.write("POST", f"issues/{number}/comments", body=body))

    def edit(self, number: int, written: Remark, body: str) -> None:
        """A review's text is a comment, which only its address names."""
        id = written.html_url.rpartition("#issuecomment-")[2] if isinstance(written, Review) else written.id
        self.write("PATCH", f"issues/comments/{id}", body=body)

    def dismiss(self, number: int, review: Remark, cause: str) -> None:
        try:
            self.write("POST", f"pulls/{number}/reviews/{review.id}/dismissals", message=cause)
        except ForgeError as error:
            if "closed or merged" in error.said:
                return  # its reviews are final
            if "repo admin" not in error.said:
                raise
            message = f"Gitea lets only an administrator of {self.slug} dismiss a review. Make {self.login} one."
            raise ForgeError(error.code, message, error.status, error.said) from None

    def resolve(self, thread: Thread) -> None:
        raise ForgeError("github_refused", "Gitea's API cannot resolve a thread.")

    def file_issue(self, title: str, body: str) -> Issue:
        return self._read(Issue, self.write("POST", "issues", title=title, body=body))

    def merge(self, number: int, head: str) -> None:
        """Without `force_merge`, the branch's protection holds for an administrator too."""
        try:
            self.write("POST", f"pulls/{number}/merge", Do=self.settings.merge_method, head_commit_id=head)
        except ForgeError as error:
            if "try again later" in error.said.lower():
                raise Unavailable("Gitea is still checking whether it can be merged, or has found conflicts.") from None
            raise

    def close(self, number: int) -> None:
        self.write("PATCH", f"pulls/{number}", state="closed")

    def delete_branch(self, branch: str) -> None:
        self.write("DELETE", f"branches/{branch}")

    def _discard_draft(self, number: int) -> None:
        """Gitea stores inline comments in a draft, then submits it with all that an interrupted try left."""
        for review in list(self.each(f"pulls/{number}/reviews")):
            if review["state"] == "PENDING" and (review["user"] or {}).get("login") == self.login:
                drafted = self.get(f"pulls/{number}/reviews/{review['id']}/comments") or []
                if review["body"] or not all(is_ours(self._read(Remark, one)) for one in drafted):
                    message = f"{self.login} has an unfinished review of their own, which Gitea would submit too."
                    raise ForgeError("github_refused", message, 403)
                self.write("DELETE", f"pulls/{number}/reviews/{review['id']}")

    def _submitted(self, number: int) -> list[dict[str, Any]]:
        return [one for one in self.each(f"pulls/{number}/reviews") if one["state"] in _REVIEW_STATES]

    def _inline(self, number: int) -> Iterator[tuple[InlineComment, str]]:
        """Each with whoever resolved it. A reply is stored in the review that it answers, on the same line."""
        for review in (one for one in self._submitted(number) if one["comments_count"]):
            firsts: dict[tuple[str, int, int], int] = {}
            for one in sorted(self.get(f"pulls/{number}/reviews/{review['id']}/comments"), key=lambda one: one["id"]):
                first = firsts.setdefault((one["path"], one["position"], one["original_position"]), one["id"])
                place = {
                    "original_commit_id": review["commit_id"],  # its own names the commit that last changed the line
                    "original_line": one["position"] or one["original_position"] or None,
                    "side": "RIGHT" if one["position"] else "LEFT",
                    "in_reply_to_id": None if first == one["id"] else first,
                }
                yield self._read(InlineComment, one | place), (one["resolver"] or {}).get("login", "")

    def _pull(self, found: dict[str, Any]) -> Pull:
        head, base = found["head"], found["base"]
        own = {
            "head": head | {"ref": head["label"] or head["ref"]},  # `ref` stops naming a branch that is deleted
            "base": base | {"sha": found["merge_base"] if found["merged"] or not base["sha"] else base["sha"]},
            "labels": found["labels"] or [],
            "requested_reviewers": [],  # it lists everybody who has ever reviewed
            "mergeable_state": "clean",  # it does not say, and refuses the merge itself
            "comments": None,  # its counts are updated late
            "review_comments": None,
        }
        return self._read(Pull, found | own)

    def _review(self, found: dict[str, Any]) -> Review:
        state = _REVIEW_STATES.get(found["state"], "PENDING")
        return self._read(Review, found | {"state": "DISMISSED" if found["dismissed"] else state})

    def _read(self, shape: type[Shape], found: dict[str, Any]) -> Shape:
        return read_shape(shape, found | {"user": self._user(found.get("user"))}, self.name)

    def _user(self, user: dict[str, Any] | None) -> dict[str, Any] | None:
        bots = {login.lower() for login in self.settings.bot_logins}
        is_bot = user and (user["id"] == _ACTIONS_ID or user["login"].lower() in bots)
        return user and user | {"type": "Bot" if is_bot else "User"}
