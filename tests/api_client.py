"""Calling the API in process. Every answer is held against the OpenAPI description."""

import json
from functools import cache

from django.contrib.auth.models import User
from django.test import Client
from jsonschema import Draft202012Validator

from reviews.access import Access
from reviews.actions.admin.tokens import Scope, create_bot_token, create_personal_token
from reviews.api.http.reference import openapi_text
from tests.factories import ADMIN

DIFF = "--- a/app.py\n+++ b/app.py\n@@ -1,2 +1,2 @@\n-price = 1\n+price = fetch()\n total = price\n"


@cache
def description():
    return json.loads(openapi_text())


@cache
def _validator(route, method, status, media_type):
    responses = description()["paths"][route][method]["responses"]
    assert status in responses, f"{method} {route} does not describe the status {status}"
    assert media_type in responses[status]["content"], f"{method} {route} does not describe {media_type}"
    schema = responses[status]["content"][media_type]["schema"]
    return Draft202012Validator(schema | {"components": description()["components"]})


def check_against_description(response):
    parts = response.resolver_match.route.split("/")
    route = "/" + "/".join(f"{{{part.strip('<>').rpartition(':')[2]}}}" if "<" in part else part for part in parts)
    method, media_type = response.request["REQUEST_METHOD"].lower(), response["Content-Type"].partition(";")[0]
    if method in description()["paths"].get(route, ()):
        validator = _validator(route, method, str(response.status_code), media_type)
        if media_type.endswith("json"):
            content = response.getvalue()
            if response.streaming:
                response.streaming_content = [content]
            validator.validate(json.loads(content))


class Api:
    """`Api.of(desk.bot).get("rounds/")` gives the JSON of an answer whose status is the one expected."""

    def __init__(self, secret):
        self.secret = secret
        self.client = Client(headers={"Authorization": f"Bearer {secret}"} if secret else {})

    @classmethod
    def of(cls, actor, **scope):
        """A token that narrows nothing, unless `scope` says so."""
        scope = Scope(**{"role": Access.LEAD} | scope)
        if not actor.is_bot:
            return cls(create_personal_token(actor, scope))
        return cls(create_bot_token(ADMIN, User.objects.get(pk=actor.user_id).username, scope))

    def send(self, method, path, body=None, **headers):
        data = body if isinstance(body, str | bytes) else "" if body is None else json.dumps(body)
        url = path if path.startswith(("/", "http")) else f"/api/v1/{path}"
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        response = self.client.generic(method, url, data, "application/json", headers=named)
        check_against_description(response)
        return response

    def json(self, method, path, body=None, status=None, **headers):
        response = self.send(method, path, body, **headers)
        assert response.status_code == status if status else response.status_code < 300, response.content
        return response.json()

    def get(self, path, status=None):
        return self.json("GET", path, None, status)

    def post(self, path, body=None, status=None, **headers):
        return self.json("POST", path, body, status, **headers)

    def put(self, path, body=None, status=None):
        return self.json("PUT", path, body, status)

    def all(self, path):
        """The rows of every page."""
        rows = []
        while path:
            answer = self.get(path)
            rows, path = rows + answer["results"], answer["next"]
        return rows
