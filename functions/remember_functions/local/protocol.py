"""Uvicorn's fast HTTP parser, with the limit on headers that it lacks."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MOST_HEAD_BYTES = 64 * 1024


class LimitedHead(HttpToolsProtocol):
    _head_bytes = 0
    """Received since the parser last finished some headers or a piece of a body."""

    def data_received(self, data: bytes) -> None:
        if self._head_bytes > _MOST_HEAD_BYTES:
            self.send_400_response(f"The request's headers are over {_MOST_HEAD_BYTES:,} bytes.")
            return
        self._head_bytes += len(data)
        super().data_received(data)

    def on_header(self, name: bytes, value: bytes) -> None:
        if name.lower() == b"content-length":
            # The parser takes any number of leading zeros, and `int` does not.
            value = value.lstrip(b"0") or b"0"
        super().on_header(name, value)

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)
