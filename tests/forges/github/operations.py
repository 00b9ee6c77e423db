"""The stand-in's API. It enforces the limits that the OpenAPI description leaves out."""

import re

from tests.forges.github import answers
from tests.forges.github.server import Refused, Server, route

_STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}
_LONGEST_BODY = 65_536


class Operations(Server):
    @route("GET", "/user")
    def _user(self, call):
        if call.login.endswith("[bot]"):
            raise Refused(403, "Resource not accessible by integration")
        return answers.own_user(call.login)

    @route("GET", "/users/{username}")
    def _account(self, call, login):
        return _found(None if login == "nobody" else answers.own_user(login))

    @route("GET", "installation")
    def _installation(self, call):
        return answers.installation()

    @route("POST", "/app/installations/{installation_id}/access_tokens", status=201)
    def _access_token(self, call, id):
        token = f"installation-{next(self._ids)}"
        self.logins[token] = "ledger[bot]"
        return {"token": token, "expires_at": answers.now()}

    @route("GET", "")
    def _repository(self, call):
        return answers.repository(self.slug)

    @route("GET", "pulls", "pulls")
    def _pulls(self, call):
        found = [one for one in self.pulls.values() if call.query.get("state", "open") in ("all", one["state"])]
        found = [one for one in found if call.query.get("base") in (None, one["base"]["ref"])]
        simple = [{k: v for k, v in one.items() if k not in ("merged_by", "comments")} for one in found]
        return sorted(simple, key=lambda one: (one["updated_at"], one["number"]), reverse=True)

    @route("GET", "pulls/{pull_number}", "pulls")
    def _pull(self, call, number):
        counts = {"comments": len(self.remarks[number]), "review_comments": len(self.inline[number])}
        pull = _found(self.pulls.get(number))
        return {"mergeable_state": "blocked" if self.is_blocked(number) else "clean"} | pull | counts

    @route("PATCH", "pulls/{pull_number}", "pulls")
    def _edit_pull(self, call, number):
        self.edit(number, **call.body, closed_at=answers.now())
        return self._pull(call, number)

    @route("GET", "pulls/{pull_number}/reviews", "pulls")
    def _reviews(self, call, number):
        return self.reviews[number]

    @route("GET", "pulls/{pull_number}/comments", "pulls")
    def _inline(self, call, number):
        return self.inline[number]

    @route("POST", "pulls/{pull_number}/reviews", "pulls")
    def _create_review(self, call, number):
        pull, given = _found(self.pulls.get(number)), call.body
        if number in self.locked:
            raise Refused(422, "Unprocessable Entity", "lock prevents review")
        if given["event"] != "COMMENT" and pull["user"]["login"] == call.login:
            raise Refused(422, "Unprocessable Entity", "Can not approve your own pull request")
        for comment in given.get("comments", []):
            _within_limit(comment["body"])
            diff = self.git("diff", f"{pull['base']['ref']}...{given['commit_id']}", "--", comment["path"])
            hunks = [range(int(at), int(at) + int(n or 1)) for at, n in re.findall(r"(?m)^@@ \S+ \+(\d+),?(\d*)", diff)]
            first, last = comment.get("start_line"), comment.get("line")
            if first == last or not any(last in hunk and (first or last) in hunk for hunk in hunks):
                raise Refused(422, "Unprocessable Entity", "Line could not be resolved")
        body = _within_limit(given["body"])
        self.review(
            number, call.login, _STATES[given["event"]], body, *given.get("comments", []), commit=given["commit_id"]
        )
        return self.reviews[number][-1]

    @route("PUT", "pulls/{pull_number}/reviews/{review_id}", "pulls")
    def _edit_review(self, call, number, id):
        return _edited(self.reviews[number], id, call)

    @route("PUT", "pulls/{pull_number}/reviews/{review_id}/dismissals", "pulls")
    def _dismiss(self, call, number, id):
        review = _found(next((one for one in self.reviews[number] if one["id"] == id), None))
        if review["state"] not in ("APPROVED", "CHANGES_REQUESTED"):
            raise Refused(
                422, "Unprocessable Entity", f"Can not dismiss a {review['state'].lower()} pull request review"
            )
        review["state"] = "DISMISSED"
        return review

    @route("PUT", "pulls/{pull_number}/merge", "contents")
    def _merge(self, call, number):
        """It lets a blocked pull request through, as GitHub does for an administrator's token."""
        if self.pulls[number]["state"] != "open":
            raise Refused(405, "Pull Request is not mergeable")
        if call.body["sha"] != self.pulls[number]["head"]["sha"]:
            raise Refused(409, "Head branch was modified. Review and try the merge again.")
        return {"merged": True, "message": "Pull Request successfully merged", "sha": self.merge(number, call.login)}

    @route("GET", "issues", "issues")
    def _issues(self, call):
        return [one for one in self.issues.values() if call.query.get("creator") in (None, one["user"]["login"])]

    @route("POST", "issues", "issues", 201)
    def _create_issue(self, call):
        if len(call.body["title"]) > 256:
            raise Refused(422, "Validation Failed", "title is too long (maximum is 256 characters)")
        return self.issues[self.open_issue(call.body["title"], _within_limit(call.body["body"]), call.login)]

    @route("GET", "issues/{issue_number}", "issues")
    def _issue(self, call, number):
        if number in self.pulls:
            links = dict.fromkeys(["diff_url", "html_url", "patch_url", "url"])
            return answers.issue(number, "author", "A pull request", "", answers.NOWHERE) | {"pull_request": links}
        return _found(self.issues.get(number)) | {"comments": len(self.remarks[number])}

    @route("GET", "issues/{issue_number}/comments")
    def _remarks(self, call, number):
        _found(self.pulls.get(number) or self.issues.get(number))
        return self.remarks[number]

    @route("POST", "issues/{issue_number}/comments", status=201)
    def _create_remark(self, call, number):
        _found(self.pulls.get(number) or self.issues.get(number))
        if number in self.locked:
            raise Refused(403, "Unable to create comment because issue is locked.")
        return self.remark(number, call.login, _within_limit(call.body["body"]))

    @route("PATCH", "issues/comments/{comment_id}")
    def _edit_remark(self, call, id):
        return _edited([one for remarks in self.remarks.values() for one in remarks], id, call)

    @route("GET", "commits/{commit_sha}/pulls", "pulls")
    def _pulls_of_commit(self, call, commit):
        return [one for one in self.pulls.values() if commit in (one["merge_commit_sha"], one["head"]["sha"])]

    @route("GET", "actions/runs", "actions")
    def _workflow_runs(self, call):
        runs = [answers.workflow_run(self.slug, call.query["head_sha"], *pair) for pair in self.workflows.items()]
        return {"total_count": len(runs), "workflow_runs": runs}

    @route("GET", "commits/{ref}/status", "statuses")
    def _combined_status(self, call, head):
        newest = list({one["context"]: one for one in self.statuses[head]}.values())
        passing = newest and all(one["state"] == "success" for one in newest)
        rest = {"sha": head, "repository": answers.repository(self.slug), "commit_url": "", "url": ""}
        return {"state": "success" if passing else "pending", "total_count": len(newest), "statuses": newest} | rest

    @route("GET", "commits/{ref}/check-runs", "checks")
    def _check_runs(self, call, head):
        return {"total_count": len(self.check_runs[head]), "check_runs": self.check_runs[head]}

    @route("POST", "statuses/{sha}", "statuses", 201)
    def _create_status(self, call, head):
        text = call.body["description"]
        if len(text) > 140 or any(char > "\uffff" for char in text):
            raise Refused(422, "Validation Failed", "description is too long, or has 4-byte Unicode")
        return self.set_status(head, login=call.login, **call.body)

    @route("GET", "git/ref/{ref}", "contents")
    def _ref(self, call, ref):
        tip = _found(self.tips().get(ref.removeprefix("heads/")))
        return answers.node(1) | {"ref": f"refs/{ref}", "object": {"type": "commit", "sha": tip, "url": ""}}

    @route("DELETE", "git/refs/{ref}", "contents", 204)
    def _delete_ref(self, call, ref):
        if ref.removeprefix("heads/") not in self.tips():
            raise Refused(422, "Reference does not exist")
        self.git("update-ref", "-d", f"refs/{ref}")

    @route("POST", "/graphql")
    def _threads(self, call):
        asked = call.body["variables"]
        if "resolveReviewThread" in call.body["query"]:
            if "contents:write" in self.withheld:
                return {"errors": [{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}]}
            self.resolvers[int(asked["id"].removeprefix("T"))] = call.login
            return {"data": {"resolveReviewThread": {"thread": {"isResolved": True}}}}
        roots = [one["id"] for one in self.inline[asked["number"]] if "in_reply_to_id" not in one]
        start = int(asked["after"] or 0)
        nodes = [
            {
                "id": f"T{id}",
                "isResolved": id in self.resolvers,
                "resolvedBy": {"login": self.resolvers[id]} if id in self.resolvers else None,
                "comments": {"nodes": [{"fullDatabaseId": str(id)}]},
            }
            for id in roots[start : start + 100]
        ]
        threads = {"nodes": nodes, "pageInfo": {"hasNextPage": len(roots) > start + 100, "endCursor": str(start + 100)}}
        return {"data": {"repository": {"pullRequest": {"reviewThreads": threads}}}}


def _found(thing):
    if thing is None:
        raise Refused(404, "Not Found")
    return thing


def _within_limit(body):
    if len(body) > _LONGEST_BODY:
        raise Refused(422, "Validation Failed", "Body is too long (maximum is 65536 characters)")
    return body


def _edited(written, id, call):
    one = _found(next((one for one in written if one["id"] == id), None))
    if one["user"]["login"] != call.login:
        raise Refused(403, "Must have admin rights to Repository.")
    one["body"] = _within_limit(call.body["body"])
    return one
