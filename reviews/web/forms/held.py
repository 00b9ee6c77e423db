"""A post that arrives after its sign-in has ended travels through the sign-in page, and is then offered again."""

from typing import NamedTuple

from django.core import signing
from django.http import HttpRequest

from reviews.responses import absolute_url

_SALT = "reviews.held_post"


class HeldPost(NamedTuple):
    address: str
    fields: list[tuple[str, str]]
    had_file: bool

    @classmethod
    def of(cls, request: HttpRequest) -> "HeldPost | None":
        """Only what one of our own pages sent, or another site could have its form offered for sending."""
        is_ours = f"{request.headers.get('Origin')}/" == absolute_url(request, "/")
        if request.method != "POST" or not is_ours or request.path.startswith(("/sign-in/", "/sign-out/")):
            return None
        names = [name for name in request.POST if name != "csrfmiddlewaretoken" and "password" not in name]
        fields = [(name, value) for name in names for value in request.POST.getlist(name)]
        return cls(request.get_full_path(), fields, bool(request.FILES))

    @classmethod
    def unpacked(cls, text: str) -> "HeldPost | None":
        try:
            return cls(*signing.loads(text, salt=_SALT))
        except signing.BadSignature:
            return None

    def packed(self) -> str:
        return signing.dumps(self, salt=_SALT, compress=True)
