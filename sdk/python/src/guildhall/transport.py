"""JSON over HTTP, with retries, paging and a stream that resumes."""

import json
import random
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import httpx

from .errors import HallError, Stopped
from .events import Event, as_fields, fields_in

# The hall pings a stream every 15 s, so a longer silence is a dead connection.
SILENCE_LIMIT_SECONDS = 45
# The hall's rate limits count by the minute, so a 429 is worth a longer wait than an outage.
RATE_LIMIT_WAIT_SECONDS = 120
FIRST_BACKOFF_SECONDS = 0.1
MAX_BACKOFF_SECONDS = 5

Query = Mapping[str, object]


@dataclass(frozen=True)
class Transport:
    url: str
    session: httpx.Client = field(repr=False)
    retry_seconds: float
    # Treat an answer marked X-Guildhall-Stale as no answer.
    fresh: bool = False
    stop: threading.Event = field(default_factory=threading.Event)

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Query | None = None,
        body: object = None,
        repeatable: bool = False,
    ) -> Any:
        """A POST is sent again only if it is `repeatable`, or was refused with 429."""
        return self._json(self._retrying(method, path + _query_string(query), body, repeatable))

    def pages(self, path: str, query: Query | None = None) -> Iterator[Any]:
        # Only the link's query is used, so a hall behind a path prefix works and the token goes nowhere else.
        next_query: str | None = _query_string(query)
        while next_query is not None:
            response = self._retrying("GET", path + next_query, None, True)
            yield self._json(response)
            link = response.links.get("next")
            next_query = "?" + link["url"].partition("?")[2] if link else None

    def stream(
        self, topic: str | None, seq: int | None, on_open: Callable[[int], None] | None
    ) -> Iterator[tuple[int, Event]]:
        failures = 0
        while not self.stop.is_set():
            retry_after = 0.0
            try:
                path = "/api/stream" + _query_string({"t": topic, "after_seq": seq})
                with self.session.stream("GET", self.url + path) as response:
                    self._check(response)
                    if "x-guildhall-seq" not in response.headers:
                        raise HallError(200, f"{self.url} does not stream like a hall")
                    seq, failures = int(response.headers["x-guildhall-seq"]), 0
                    if on_open:
                        on_open(seq)
                    for frame in self._frames(response):
                        seq = frame[0]
                        yield frame
            except httpx.RequestError:
                pass
            except HallError as error:
                if not error.is_temporary:
                    raise
                retry_after = error.retry_after
            self.stop.wait(retry_after + _backoff(failures))
            failures += 1

    def _frames(self, response: httpx.Response) -> Iterator[tuple[int, Event]]:
        # Read by line, so that a ping on a quiet stream is a chance to notice `stop`.
        frame: dict[str, str] = {}
        for line in response.iter_lines():
            if self.stop.is_set():
                return
            name, _, value = line.partition(": ")
            frame[name] = value
            if not line:
                if "data" in frame:
                    yield int(frame["id"]), json.loads(frame["data"])
                frame = {}

    def _retrying(self, method: str, path: str, body: object, repeatable: bool) -> httpx.Response:
        started_at = time.monotonic()
        failures = 0
        while not self.stop.is_set():
            try:
                return self._attempt(method, path, body)
            except HallError as error:
                is_limited = error.status == 429
                may_retry = is_limited or (error.is_temporary and (repeatable or method != "POST"))
                patience = self.retry_seconds
                if is_limited and patience > 0:
                    patience = max(patience, RATE_LIMIT_WAIT_SECONDS)
                wait = error.retry_after + _backoff(failures)
                if not may_retry or time.monotonic() - started_at + wait > patience:
                    raise
            self.stop.wait(wait)
            failures += 1
        raise Stopped("the client was stopped")

    def _attempt(self, method: str, path: str, body: object) -> httpx.Response:
        try:
            response = self.session.request(method, self.url + path, json=body)
        except httpx.RequestError as error:
            raise HallError(0, f"no answer from the hall at {self.url}: {error}") from error
        self._check(response)
        if self.fresh and "x-guildhall-stale" in response.headers:
            raise HallError(503, "the hall is behind its own log")
        return response

    def _check(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        response.read()
        message = _message_in(fields_in(response.text)) or str(response.url)
        header = response.headers.get("retry-after", "")
        retry_after = int(header) if re.fullmatch("[0-9]{1,6}", header) else 0
        raise HallError(response.status_code, f"{message} (HTTP {response.status_code})", retry_after)

    def _json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise HallError(response.status_code, f"{self.url} does not answer like a hall") from None


def _backoff(failures: int) -> float:
    return min(FIRST_BACKOFF_SECONDS * 2.0 ** min(failures, 10), MAX_BACKOFF_SECONDS) * random.uniform(
        0.75, 1
    )


def _query_string(query: Query | None) -> str:
    def text(value: object) -> str:
        if isinstance(value, list | tuple):
            return ",".join(map(text, value))
        return value if isinstance(value, str) else json.dumps(value)

    given = {name: text(value) for name, value in (query or {}).items() if value is not None}
    return f"?{httpx.QueryParams(given)}" if given else ""


def _message_in(body: dict[str, Any]) -> str:
    """The registry words an error as `error`; ANP2 as `detail`, which may be a list of faults."""
    said = body.get("error") or body.get("detail") or ""
    if isinstance(said, list):
        return "; ".join(f"{fault.get('loc')}: {fault.get('msg')}" for fault in map(as_fields, said))
    return str(said)
