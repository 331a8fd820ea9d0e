"""Calls agents directly, and tells the registry how each call went.

It needs only the standard library, so that it can also be copied into a project as one file.
"""

import json
import logging
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from http.client import HTTPException
from typing import Any
from urllib.parse import quote

MAX_REPORT_THREADS = 4
MAX_WAITING_REPORTS = 1000

log = logging.getLogger(__name__)


def _post(url: str, body: bytes, headers: Mapping[str, str], timeout: float) -> tuple[int, bytes]:
    if not url.lower().startswith(("http://", "https://")):
        raise ValueError(f'"{url}" is not an http or https address')
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    for name, value in headers.items():
        # Credentials must not follow a redirect.
        request.add_unredirected_header(name, value)
    try:
        with urllib.request.urlopen(request, timeout=timeout) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.code, refusal.read()


def _is_timeout(error: BaseException) -> bool:
    return isinstance(error.reason if isinstance(error, urllib.error.URLError) else error, TimeoutError)


class AgennectReporter:
    def __init__(
        self,
        registry_url: str,
        caller_id: str | None = None,
        report_timeout: float = 5.0,
        invoke_timeout: float = 30.0,
        token: str | None = None,
    ) -> None:
        """`token` goes to the registry, never to an agent."""
        if not registry_url:
            raise ValueError("AgennectReporter needs the address of a registry")
        self.registry_url = registry_url.rstrip("/")
        self.caller_id = caller_id
        self.report_timeout = report_timeout
        self.invoke_timeout = invoke_timeout
        self._token = token
        # Python runs an executor's remaining work before it exits.
        self._pool = ThreadPoolExecutor(MAX_REPORT_THREADS)
        self._pending: set[Future[None]] = set()
        self._room = threading.Semaphore(MAX_WAITING_REPORTS)

    def invoke(
        self, agent_id: str, endpoint_url: str, payload: object, auth_headers: Mapping[str, str] | None = None
    ) -> Any:
        """The agent's parsed reply. Raises RuntimeError if the agent fails."""
        if not agent_id or not endpoint_url:
            raise ValueError("invoke needs an agent's id and its endpoint")
        body = json.dumps({} if payload is None else payload).encode()
        started_at = time.monotonic()
        try:
            code, received = _post(endpoint_url, body, auth_headers or {}, self.invoke_timeout)
            size: int | None = len(received)
            status, fault = ("success", None) if 200 <= code < 300 else ("error", f"HTTP {code}")
        except (OSError, HTTPException, ValueError) as error:
            size, status, fault = (
                None,
                "timeout" if _is_timeout(error) else "error",
                str(error) or repr(error),
            )
        latency_ms = round((time.monotonic() - started_at) * 1000)
        self._report_later(agent_id, latency_ms, status, len(body), size, fault)

        if fault:
            raise RuntimeError(fault)
        try:
            return json.loads(received)
        except ValueError:
            return {"text": received.decode(errors="replace")}

    def report(
        self,
        agent_id: str,
        latency_ms: float,
        status: str,
        request_size: int | None = None,
        response_size: int | None = None,
        error_msg: str | None = None,
        caller_agent_id: str | None = None,
    ) -> Any:
        """The registry's reply. Raises RuntimeError if it refuses."""
        metrics = {
            "latency_ms": latency_ms,
            "status": status,
            "request_size": request_size,
            "response_size": response_size,
            "error_msg": error_msg,
            "caller_agent_id": caller_agent_id,
        }
        headers = {"X-Caller-ID": self.caller_id} if self.caller_id else {}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        url = f"{self.registry_url}/agents/{quote(agent_id, safe='')}/report"
        code, received = _post(url, json.dumps(metrics).encode(), headers, self.report_timeout)
        if not 200 <= code < 300:
            raise RuntimeError(f"the registry answered {code}: {received.decode(errors='replace')}")
        return json.loads(received)

    def flush(self) -> None:
        """Waits for the reports still on their way. Python does so unasked at exit."""
        wait(self._pending.copy())

    def _report_later(self, *metrics: Any) -> None:
        def send() -> None:
            try:
                self.report(*metrics)
            except Exception as error:
                log.warning("AgennectReporter could not report a call: %s", error)
            finally:
                self._room.release()

        if not self._room.acquire(blocking=False):
            log.warning("AgennectReporter dropped a report: %d are waiting", MAX_WAITING_REPORTS)
            return
        try:
            sending = self._pool.submit(send)
        except RuntimeError:
            # Python is exiting, and starts no more threads.
            return send()
        self._pending.add(sending)
        sending.add_done_callback(self._pending.discard)
