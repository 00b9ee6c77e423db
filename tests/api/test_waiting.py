from concurrent.futures import ThreadPoolExecutor

import tomli_w

from tests.api_client import DIFF
from tests.serving import Server, eventually


def test_more_waiting_requests_than_threads_starve_nothing_and_all_learn_the_verdict(cli):
    token = cli("token", "create", "bot", "--repo", "shop").stdout.strip()
    (cli.home / "config.toml").write_text("[limits]\nwaiting_requests = 12\n")
    (cli.home / "policies").mkdir()
    (cli.home / "policies" / "bots.toml").write_text(tomli_w.dumps({"reviewers": [{"name": "a", "remote": "bot"}]}))
    with Server(cli, "--threads", 2, "--workers", 1) as server, ThreadPoolExecutor(13) as pool:
        told = pool.submit(server.get, "/api/v1/assignments/?state=open&wait=60", token)
        asked = {"repository": "shop", "ticket": 1, "policy": "bots", "diff": DIFF}
        round = server.request("POST", "/api/v1/rounds/", token, json=asked).headers["Location"]
        (assignment,) = told.result().json()["results"]
        assert server.get(f"{round}?wait=0.1", token).json()["state"] == "running"

        waiting = [pool.submit(server.get, f"{round}?wait=100", token) for _ in range(13)]
        (refused,) = eventually(lambda: [one for one in waiting if one.done()])
        assert (refused.result().status_code, refused.result().headers["Retry-After"]) == (429, "1")
        assert "limits.waiting_requests" in refused.result().json()["detail"]

        report = f"/api/v1/assignments/{assignment['id']}/report/"
        assert server.request("PUT", report, token, json={"findings": []}, timeout=30).ok
        assert [one.result().json()["outcome"] for one in waiting if one is not refused] == ["approved"] * 12
        assert "Traceback" not in server.log
