"""What the pages and the API answer alike."""

from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from reviews.config import load_config
from reviews.errors import Conflict, Forbidden, NotFound, Refusal, Throttled, TooLarge, Unauthenticated
from reviews.formats.exports import Download

_BY_KIND = {Unauthenticated: 401, Forbidden: 403, NotFound: 404, Conflict: 409, TooLarge: 413, Throttled: 429}
_BY_CODE = {"github_unavailable": 503, "github_rate_limit": 503, "idempotency_key_reused": 422}


def status_of(refusal: Refusal) -> int:
    by_kind = next((status for kind, status in _BY_KIND.items() if isinstance(refusal, kind)), 400)
    return _BY_CODE.get(refusal.code, by_kind)


def absolute_url(request: HttpRequest, path: str) -> str:
    """Behind a proxy, the request's own host and scheme are not those that people use."""
    public = load_config().public_url
    return public + path if public else request.build_absolute_uri(path)


def streamed(download: Download) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, download.file_name)}
    return StreamingHttpResponse(download.chunks, content_type=download.media_type, headers=headers)
