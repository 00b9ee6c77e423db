import os
import re
import sys
from collections import Counter

import pytest
import schemathesis
from django.db import transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from pydantic import BaseModel
from requests import Request
from schemathesis import GenerationMode

from tests.access.world import build_world
from tests.api_client import Api, check_against_description, description

# For a longer search: FUZZ_EXAMPLES=300 pytest tests/api/test_description.py
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "4"))


def test_the_description_is_valid_and_made_without_warnings():
    GENERATOR_STATS.reset()
    validate_schema(SchemaGenerator().get_schema(public=True))
    assert not GENERATOR_STATS


def test_no_two_shapes_share_a_name():
    """The description would silently give both the fields of one."""
    description()
    modules = [module for name, module in sys.modules.items() if name.startswith("reviews.api.")]
    seen = {one for module in modules for one in vars(module).values() if isinstance(one, type(BaseModel))}
    assert [name for name, count in Counter(shape.__name__ for shape in seen).items() if count > 1] == []


def test_every_example_fits_its_schema():
    bodies = [
        content
        for path in description()["paths"].values()
        for operation in path.values()
        for content in operation.get("requestBody", {}).get("content", {}).values()
    ]
    examples = [(body["schema"], one["value"]) for body in bodies for one in body.get("examples", {}).values()]
    assert len(examples) > 15
    for schema, example in examples:
        Draft202012Validator(schema | {"components": description()["components"]}).validate(example)


def test_the_reference_page_has_every_operation_and_no_dead_link(client, db):
    page = client.get("/api/v1/docs/").text
    anchors = set(re.findall(r' id="([^"]+)"', page))
    assert {one["operationId"] for path in description()["paths"].values() for one in path.values()} <= anchors
    assert {"RoundRecord"} < set(re.findall(r'href="#([^"]+)"', page)) <= anchors


def _real_values(operation, things):
    """Made-up ids would only ever meet a 404."""
    ids = ["closed", "waiting", "unanswered", "escalated", "running"]
    ids = {"assignments": ["assignment"], "work-items": ["work_item"]}.get(operation.path.split("/")[3], ids)
    named = {"repository": "shop", "surface": "review", "ticket": 7, "finding": "i1-F1", "topic": "reviewers"}
    return st.sampled_from([{}, *(named | {"id": things[name]} for name in ids * 2)])


@pytest.mark.filterwarnings("ignore::hypothesis.errors.HypothesisWarning")
def test_no_generated_request_gets_a_500_or_an_undescribed_answer(desk):
    cast, things = build_world(desk)
    (desk.home / "config.toml").write_text("[limits]\nrequests_per_minute = 1_000_000\n")
    callers = [Api.of(cast[name]).client for name in ("admin", "teammate")]
    statuses = set()
    for found in schemathesis.openapi.from_dict(description()).get_all_operations():
        operation = found.ok()
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

        @seed(1)
        @settings(max_examples=EXAMPLES, phases=[Phase.generate], database=None)
        @given(case=cases, real=_real_values(operation, things), caller=st.sampled_from(callers))
        def try_one(case, real, caller):
            case.path_parameters = {name: real.get(name, one) for name, one in (case.path_parameters or {}).items()}
            if isinstance(case.body, dict) and real and "repository" in case.body:
                case.body |= {"repository": "shop", "policy": "test"}
            if isinstance(case.query, dict) and "wait" in case.query:
                case.query["wait"] = 0.001
            with transaction.atomic():
                response = _send(caller, case)
                transaction.set_rollback(True)
            assert response.status_code < 500
            check_against_description(response)
            statuses.add(response.status_code)

        try_one()
    assert {200, 201, 400, 404, 409} <= statuses


def _send(client, case):
    asked = case.as_transport_kwargs(base_url="http://testserver")
    key = str(asked.pop("headers", {}).get("Idempotency-Key", ""))
    request = Request(**asked).prepare()
    return client.generic(request.method, request.path_url, request.body or "", headers={"Idempotency-Key": key})
