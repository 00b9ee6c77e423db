"""`review` of a 3-file change with an instant local model, beside PR-Agent on the same diff and server.

    PR_AGENT=VENV/bin/pr-agent python -m tests.benchmarks.beside_pr_agent

PR-Agent needs Python 3.12 and a virtual environment of its own.
"""

import os
from pathlib import Path

from tests.benchmarks.figures import cost_of, medians, repository, review_cost, state
from tests.hosts import temporary_site
from tests.model_servers import ModelServer, Says

_ITS_REVIEW = """review:
  estimated_effort_to_review_[1-5]: |
    1
  relevant_tests: |
    No
  key_issues_to_review: []
  security_concerns: |
    No
"""


def its_environment(program, server, folder):
    """Nothing of the user's, and nothing but the loopback server: it would fetch prices and a tokeniser otherwise."""
    tokenisers = max(program.parents[1].glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"))
    bundled = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
    return {
        **{f"LITELLM_LOCAL_{name}": "True" for name in bundled},
        **dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY"), server.url.removesuffix("/v1")),
        "NO_PROXY": "127.0.0.1",
        "TIKTOKEN_CACHE_DIR": str(tokenisers),
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "OPENAI__KEY": "none",
        "OPENAI__API_BASE": server.url,
        "OPENAI_BASE_URL": server.url,
        "CONFIG__MODEL": "gpt-4o",
        "CONFIG__FALLBACK_MODELS": "[]",
        "CONFIG__PROPAGATE_TOOL_ERRORS": "true",
    }


def main():
    if not os.environ.get("PR_AGENT"):
        print("not run: the comparison with PR-Agent. Give the path of its command in PR_AGENT.")
        return
    program = Path(os.environ["PR_AGENT"]).absolute()
    with temporary_site() as site, ModelServer() as server:
        server.script(lambda request: Says({"findings": []} if request.schema else _ITS_REVIEW))
        host, repo, diff = site.host(), repository(site.folder / "shop", files=30, changed=3), site.folder / "diff"
        host.env |= server.environment | {"OPENAI_API_KEY": "none"}
        diff.write_text(repo.run("diff", "main") + "\n")
        environment = its_environment(program, server, site.folder)

        def theirs():
            cost = cost_of([program, "--diff-file", diff, "review"], env=environment, cwd=site.folder)
            assert "PR Reviewer Guide" in cost.output, cost.output[-3000:]
            return cost

        def ours():
            return review_cost(host, repo, "--model", "openai:gpt-4o")

        medians(1, ours, theirs)  # to set up the ledger, and to compile both
        we, they = medians(5, ours, theirs)
    times = f"{we.seconds:.2f} s against {they.seconds:.2f} s; of CPU, {we.cpu:.2f} s against {they.cpu:.2f} s"
    state("review beside PR-Agent: time", we.seconds / they.seconds, 1 / 3, times)
    sizes = f"{we.mebibytes:.0f} MiB against {they.mebibytes:.0f} MiB"
    state("review beside PR-Agent: memory", we.mebibytes / they.mebibytes, 1 / 3, sizes)


if __name__ == "__main__":
    main()
