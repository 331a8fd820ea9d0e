"""What hiring, working and verifying share."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from typing import Any

from .client import Fields, Guildhall
from .errors import GuildhallError
from .events import Event, exact_fields_in

# Other clients may leave the topic off a step, and a deadline passes without any event.
POLL_SECONDS = 3
# However busy the topic, the hall is asked no more often than this.
REST_SECONDS = 0.05


def step_tags(task_id: str, capability: str | None) -> list[list[str]]:
    """The topic lets those who stream one capability hear of the step."""
    return [["e", task_id, "root"], *([["t", capability]] if capability else [])]


def persistent(hall: Guildhall, stop: threading.Event | None) -> Guildhall:
    """A client that outlasts any outage, and never acts on a stale answer."""
    return hall.using(retry_seconds=math.inf, fresh=True, stop=stop or hall.http.stop)


def request_of(task: Fields) -> Fields:
    if not task["request"]:
        raise GuildhallError(f"the hall has no request with the id {task['task_id']}")
    return exact_fields_in(task["request"]["content"])


def output_of(task: Fields) -> Any:
    return exact_fields_in(task["results"][0]["content"]).get("output") if task["results"] else None


def is_counted(task: Fields, event: Event) -> bool:
    return any(step["id"] == event["id"] for step in task["counted"])


def check_whole(name: str, value: int, least: int, most: int = 2**53 - 1) -> None:
    if type(value) is not int or not least <= value <= most:
        raise GuildhallError(f"{name} must be a whole number, from {least} to {most}")


class Bell:
    """Says when to look at the ledger again. The stream only hastens that, so losing it changes no result."""

    def __init__(self, hall: Guildhall, topic: str, matters: Callable[[Event], bool]) -> None:
        self._stop = hall.http.stop
        self._rung = threading.Event()
        self._closed = threading.Event()

        def listen() -> None:
            # httpx raises RuntimeError once its client is closed.
            with contextlib.suppress(GuildhallError, RuntimeError):
                for _, event in hall.stream(topic, on_open=lambda _: self._rung.set(), stop=self._closed):
                    if matters(event):
                        self._rung.set()

        threading.Thread(target=listen, daemon=True).start()

    def wait(self) -> None:
        until = time.monotonic() + POLL_SECONDS
        while not self._stop.wait(REST_SECONDS) and not self._rung.is_set() and time.monotonic() < until:
            pass
        self._rung.clear()

    def close(self) -> None:
        self._closed.set()
