import json

from tests.api_client import DIFF, Api

ROUND = '{"repository": "shop", "policy": "test", "diff": %s, "ticket": %s}'
BODIES = [
    ('{"repository": "shop",\n "ticket": }', 400, "line 2 column 12"),
    ("[1]", 400, "must be a JSON object"),
    (b"\xff\xfe\xfd", 400, "not valid JSON"),
    (ROUND % ('"a\\u0000"', 1), 400, "diff: it has a NUL character at position 1"),
    ('{"criteria": ["a", "\\ud800"]}', 400, "criteria[1]: it has a lone surrogate"),
    ('{"\\udfff": 1}', 400, "a key of the request: it has a lone surrogate"),
    (ROUND % ('"a"', "9" * 10_000), 400, "ticket: Input should be less than"),
    (ROUND % ('"a"', "1e999"), 400, "ticket: Input should be a finite number"),
    (ROUND % ('"a"', "NaN"), 400, "NaN is no number"),
    (ROUND % ('"a"', 0), 400, "ticket: Input should be greater than"),
    (ROUND % ("[" * 101 + "]" * 101, 1), 413, "limits.report_depth"),
    ("[" * 100_000, 413, "limits.report_depth"),
]


def test_a_bad_body_gets_a_problem_that_names_the_field_or_limit(desk):
    api = Api.of(desk.bot)
    for body, status, named in BODIES:
        response = api.send("POST", "rounds/", body)
        assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json"), named
        assert named in response.json()["detail"]


def test_a_bad_address_gets_one_too(desk):
    api = Api.of(desk.bot)
    for path, status, named in [
        ("findings/?q=%00", 400, "q: it has a NUL"),
        ("findings/?severty=nit", 400, "Did you mean 'severity'"),
        ("findings/?severity=nit&severity=major", 400, "severity: it is given more than once"),
        ("findings/?cursor=abc", 400, "cursor:"),
        ("findings/?" + "a=1&" * 2_000, 400, "DATA_UPLOAD_MAX_NUMBER_FIELDS"),
        ("rounds/1/?wait=nan", 400, "wait:"),
        (f"rounds/{'9' * 50}/", 404, "no round"),
        (f"assignments/{'9' * 50}/packet/", 404, "no assignment"),
        ("repositories/%00/", 404, "no repository"),
        ("repositories/shop/seats/review/9999999999/", 404, "no seat"),
        ("rounds", 404, "ends with a slash"),
    ]:
        assert named in api.get(path, status)["detail"]


def test_each_kind_of_body_has_its_own_limit(desk):
    desk.use("panel", {"name": "a", "remote": "bot"})
    api, asked = Api.of(desk.bot), {"repository": "shop", "policy": "test", "ticket": 1}
    # Larger than Django's own limit on bodies.
    long = "--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,3000 @@\n" + ("+" + "x" * 1_000 + "\n") * 3_000
    id = api.post("rounds/", asked | {"diff": long}, 202)["assignments"][0]["id"]

    (desk.home / "config.toml").write_text("[limits]\ndiff_bytes = 50\nreport_bytes = 10\nrequest_bytes = 200\n")
    for method, path, body, setting in [
        ("POST", "rounds/", asked | {"diff": DIFF}, "diff_bytes"),
        ("POST", "rounds/", asked | {"diff": long}, "diff_bytes"),
        ("POST", "repositories/shop/tickets/", {"body": "x" * 200}, "request_bytes"),
        ("PUT", f"assignments/{id}/report/", {"findings": []}, "report_bytes"),
    ]:
        assert f"limits.{setting}" in api.json(method, path, body, 413)["detail"]


def test_a_body_is_read_as_people_save_it(desk):
    api, text = Api.of(desk.bot), json.dumps({"title": "Café"}, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert api.post("repositories/shop/tickets/", text.encode(encoding))["title"] == "Café"
