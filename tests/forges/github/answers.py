"""The stand-in's answers, with every field that GitHub's description requires."""

import zlib
from datetime import UTC, datetime

_USER_LINKS = "avatar events followers following gists html organizations received_events repos starred subscriptions"
_REPOSITORY_LINKS = (
    "archive assignees blobs branches collaborators comments commits compare contents contributors deployments "
    "downloads events forks git_commits git_refs git_tags hooks html issue_comment issue_events issues keys labels "
    "languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags "
    "teams trees clone git ssh svn"
)
_REPOSITORY_COUNTS = (
    "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count network_count "
    "subscribers_count"
)
_REPOSITORY_FLAGS = (
    "fork private has_issues has_projects has_wiki has_pages has_discussions has_downloads archived disabled"
)
NOWHERE = "https://github.invalid/unused"


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _links(names):
    return {f"{name}_url": NOWHERE for name in names.split()}


def node(id):
    return {"id": id, "node_id": f"N{id}", "url": NOWHERE, "created_at": now(), "updated_at": now()}


def _hrefs(names):
    return {"_links": {name: {"href": NOWHERE} for name in names.split()}}


def user(login):
    plain = {"login": login, "type": "Bot" if login.endswith("[bot]") else "User", "site_admin": False}
    return (
        {"id": zlib.crc32(login.encode()), "node_id": "U1", "url": NOWHERE, "gravatar_id": None}
        | _links(_USER_LINKS)
        | plain
    )


def own_user(login):
    counts = dict.fromkeys(["followers", "following", "public_gists", "public_repos"], 0)
    unset = dict.fromkeys(["bio", "blog", "company", "email", "hireable", "location", "name"])
    return node(1) | user(login) | counts | unset


def repository(slug, id=1):
    owner, name = slug.split("/")
    return (
        node(id)
        | _links(_REPOSITORY_LINKS)
        | dict.fromkeys(_REPOSITORY_COUNTS.split(), 0)
        | dict.fromkeys(_REPOSITORY_FLAGS.split(), False)
        | dict.fromkeys(["description", "homepage", "language", "mirror_url", "license"])
        | {"name": name, "full_name": slug, "owner": user(owner), "default_branch": "main", "pushed_at": now()}
    )


def installation():
    unset = dict.fromkeys(["single_file_name", "account", "suspended_by", "suspended_at"])
    own = {"app_id": 42, "app_slug": "ledger", "target_id": 1, "target_type": "Organization"}
    rest = {"repository_selection": "selected", "events": [], "permissions": {}}
    return node(7) | _links("access_tokens html repositories") | unset | own | rest


def written(id, login, body, url):
    return node(id) | {"user": user(login), "body": body, "html_url": url, "author_association": "MEMBER"}


def issue(number, login, title, body, url):
    unset = dict.fromkeys(["assignee", "closed_at", "milestone"])
    own = {"number": number, "title": title, "state": "open", "locked": False, "labels": [], "comments": 0}
    return written(number, login, body, url) | _links("comments events labels repository") | unset | own


def pull(number, login, title, body, url, labels):
    label = {"description": "", "color": "ffffff", "default": False, "archived_at": None, "archived_by": None}
    return (
        issue(number, login, title, body, url)
        | _links("commits diff issue patch review_comment review_comments statuses")
        | _hrefs("comments commits statuses html issue review_comments review_comment self")
        | dict.fromkeys(["merge_commit_sha", "merged_at", "merged_by", "auto_merge"])
        | dict.fromkeys(["additions", "deletions", "changed_files", "commits"], 1)
        | dict.fromkeys(["merged", "maintainer_can_modify", "draft"], False)
        | {"mergeable": True, "labels": [node(1) | label | {"name": name} for name in labels]}
    )


def branch(ref, sha, repo):
    return {"label": ref, "ref": ref, "sha": sha, "repo": repo, "user": user("acme")}


def remark(id, login, body, url):
    return written(id, login, body, url) | _links("issue")


def review(id, login, body, url, state, commit):
    own = {"state": state, "commit_id": commit, "submitted_at": now()}
    made = written(id, login, body, url) | _links("pull_request") | _hrefs("html pull_request") | own
    return {name: value for name, value in made.items() if name not in ("created_at", "updated_at")}


def inline(id, login, url, review_id, commit, given):
    place = {"path": given["path"], "side": given.get("side", "RIGHT"), "diff_hunk": "@@"}
    place |= {
        f"{prefix}{name}": given[name]
        for name in ("line", "start_line")
        if name in given
        for prefix in ("", "original_")
    }
    own = {"pull_request_review_id": review_id, "commit_id": commit, "original_commit_id": commit}
    reply = {"in_reply_to_id": given["in_reply_to"]} if "in_reply_to" in given else {}
    return (
        written(id, login, given["body"], url)
        | _links("pull_request")
        | _hrefs("self html pull_request")
        | place
        | own
        | reply
    )


def status(id, login, given):
    unset = dict.fromkeys(["avatar_url", "description", "target_url"])
    return node(id) | unset | {"creator": user(login)} | given


def check_run(id, head, name, state, conclusion):
    unset = dict.fromkeys(
        ["html_url", "details_url", "started_at", "completed_at", "external_id", "check_suite", "app"]
    )
    output = dict.fromkeys(["title", "summary", "text"]) | {"annotations_count": 0, "annotations_url": NOWHERE}
    own = {"head_sha": head, "name": name, "status": state, "conclusion": conclusion}
    return node(id) | unset | own | {"output": output, "pull_requests": []}


def app(slug):
    own = {"slug": slug, "name": slug, "description": None, "owner": user("github"), "permissions": {}, "events": []}
    return node(1) | _links("external html") | own


def workflow_run(slug, head, suite, workflow):
    own = {"check_suite_id": suite, "workflow_id": workflow, "head_sha": head, "run_number": suite, "event": "push"}
    texts = dict.fromkeys(["path", "display_title"], "CI")
    unset = dict.fromkeys(["head_branch", "status", "conclusion", "head_commit", "pull_requests"])
    places = dict.fromkeys(["repository", "head_repository"], repository(slug))
    links = _links("html jobs logs check_suite cancel rerun artifacts workflow")
    return node(suite) | links | own | texts | unset | places
