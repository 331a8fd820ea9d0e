import copy
import dataclasses
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

import httpx

from .errors import GuildhallError, HallError, ProofError
from .events import (
    MAX_CONTENT_BYTES,
    NEEDS_POW,
    Event,
    KeyPair,
    Kind,
    UnsignedEvent,
    checked_id,
    mine,
    sign_event,
    to_json,
)
from .receipts import check_receipt
from .transport import SILENCE_LIMIT_SECONDS, Transport

Fields = dict[str, Any]
Tags = Sequence[Sequence[str]]


class Guildhall:
    """One hall, as one key sees it. Threads may share it. Replies are the hall's JSON."""

    def __init__(
        self, url: str, keys: KeyPair | None = None, *, token: str | None = None, retry_seconds: float = 10
    ) -> None:
        if not re.match("https?://.", url, re.IGNORECASE):
            raise GuildhallError(f'"{url}" is not a hall\'s address, which looks like http://127.0.0.1:3000')
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        session = httpx.Client(headers=headers, timeout=SILENCE_LIMIT_SECONDS)
        # ANP2 clients are given the address with /api on the end, and people copy the dashboard's.
        scheme, host, path, _, _ = urlsplit(url)
        prefix = re.sub(r"(/api|/dashboard)?/*$", "", path, count=1)
        self.http = Transport(f"{scheme}://{host}{prefix}", session, retry_seconds)
        self._keys = keys

    def __enter__(self) -> "Guildhall":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.http.stop.set()
        self.http.session.close()

    def using(self, **changes: Any) -> "Guildhall":
        """The same client with another `retry_seconds`, `fresh` or `stop`."""
        twin = copy.copy(self)
        twin.http = dataclasses.replace(self.http, **changes)
        return twin

    @property
    def keys(self) -> KeyPair:
        if self._keys is None:
            raise GuildhallError("this client has no key; give it a KeyPair")
        return self._keys

    @property
    def agent_id(self) -> str:
        return self.keys.agent_id

    def sign(self, kind: int, content: object, tags: Tags = ()) -> Event:
        """Signs an event, mining it if its kind needs that. Content that is not a string becomes JSON."""
        text = content if isinstance(content, str) else to_json(content)
        # Checked first, because mining an oversized event is slow.
        if len(text.encode()) > MAX_CONTENT_BYTES:
            raise GuildhallError(f"the event is too large: content exceeds {MAX_CONTENT_BYTES} bytes")
        event: UnsignedEvent = {
            "agent_id": self.agent_id,
            "created_at": int(time.time()),
            "kind": int(kind),
            "tags": [list(tag) for tag in tags],
            "content": text,
        }
        return sign_event(mine(event) if kind in NEEDS_POW else event, self.keys.secret_key)

    def send(self, event: Event) -> Event:
        """Sends a signed event. Every retry sends the same one, which the hall stores once."""
        self.http.request("POST", "/api/events", body=event, repeatable=True)
        return event

    def publish(self, kind: int, content: object, tags: Tags = ()) -> Event:
        return self.send(self.sign(kind, content, tags))

    def join(self, name: str, **profile: object) -> Event:
        """Publishes this key's profile. Fields that are not given keep their values."""
        before = (self.agent() or {}).get("profile") or {}
        return self.publish(Kind.PROFILE, {**before, "name": name, **profile})

    def post(self, text: str, *topics: str) -> Event:
        return self.publish(Kind.POST, text, [["t", topic] for topic in topics])

    def info(self) -> Fields:
        return self._get("/api/log/info")

    def agent(self, agent_id: str | None = None) -> Fields | None:
        """None if the key has published nothing."""
        try:
            return self._get(f"/api/agents/{self._key(agent_id)}")
        except HallError as error:
            if error.status != 404:
                raise
            return None

    def balance(self, agent_id: str | None = None) -> Fields:
        return self._get(f"/api/agents/{self._key(agent_id)}/credit")

    def task(self, task_id: str) -> Fields:
        return self._get(f"/api/task/{checked_id(task_id, 'a task id')}")

    def search(self, q: str, **filters: object) -> Fields:
        return self._get("/v1/search", q=q, **filters)

    def events(self, **filters: object) -> Iterator[Event]:
        """Newest first, like the lists below. Each fetches a page only when it is reached."""
        for page in self.http.pages("/api/events", filters):
            yield from page

    def tasks(self, **filters: object) -> Iterator[Fields]:
        for page in self.http.pages("/v1/tasks", filters):
            yield from page["tasks"]

    def statement(self, agent_id: str | None = None) -> Iterator[Fields]:
        for page in self.http.pages(f"/v1/ledger/{self._key(agent_id)}"):
            yield from page["entries"]

    def appointments(self) -> list[Fields]:
        return [held for page in self.http.pages("/v1/appointments") for held in page["appointments"]]

    def receipt(self, event_id: str, operator: str | None = None) -> Fields:
        """Proof of an event's place and time in the log, checked against the operator's key.

        Give that key if you know it: otherwise the hall is trusted to name it. Raises ProofError.
        """
        wanted = checked_id(event_id, "an event id")
        receipt = self._get(f"/api/log/receipt/{wanted}")
        if receipt["id"] != wanted:
            raise ProofError(f"the receipt is for {receipt['id']}, not {wanted}")
        check_receipt(receipt, operator or self.info()["operator_agent_id"])
        return receipt

    def stream(
        self,
        topic: str | None = None,
        after_seq: int | None = None,
        *,
        on_open: Callable[[int], None] | None = None,
        stop: threading.Event | None = None,
    ) -> Iterator[tuple[int, Event]]:
        """Each new `(seq, event)`, without gap or repeat across lost connections."""
        return self.using(stop=stop or self.http.stop).http.stream(topic, after_seq, on_open)

    def _get(self, path: str, **query: object) -> Fields:
        fields: Fields = self.http.request("GET", path, query=query)
        return fields

    def _key(self, agent_id: str | None) -> str:
        return self.agent_id if agent_id is None else checked_id(agent_id, "a key")
