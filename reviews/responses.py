"""An export as an HTTP response, for the pages and the API alike."""

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from reviews.formats.exports import Download


def streamed(download: Download) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, download.file_name)}
    return StreamingHttpResponse(download.chunks, content_type=download.media_type, headers=headers)
