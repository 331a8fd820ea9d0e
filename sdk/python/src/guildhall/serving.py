"""The loop that working and verifying share: find tasks, and handle a few at a time."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from .client import Fields, Guildhall
from .errors import GuildhallError, Stopped
from .events import Kind
from .steps import Bell, check_whole, persistent

BEAT_SECONDS = 300
RETRY_FAILED_SECONDS = 60
LIST_PAGE = 1000

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Activity:
    # ready, skipped, accepted, resumed, lost, delivered, judged or failed
    type: str
    task_id: str | None = None
    detail: str | None = None


@dataclass(frozen=True)
class Job:
    task_id: str
    capability: str
    # Whatever the requester wrote. Do not trust it.
    input: Any
    requester: str
    reward: int
    # The seconds that the handler has. A thread cannot be ended, but a late answer is dropped.
    timeout: float


class Duty(Protocol):
    capability: str
    wakes_on: Kind

    def prepare(self, hall: Guildhall) -> None: ...
    def find(self, hall: Guildhall) -> Iterable[Fields]: ...
    def objection(self, task: Fields) -> str | None: ...
    def handle(self, hall: Guildhall, task: Fields, timeout: float) -> Activity: ...


def in_time(timeout: float, action: Callable[[], Answer]) -> Answer:
    started_at = time.monotonic()
    answer = action()
    if time.monotonic() - started_at > timeout:
        raise GuildhallError(f"out of time after {timeout} s")
    return answer


def serve(
    client: Guildhall,
    duty: Duty,
    *,
    concurrency: int,
    timeout_seconds: int,
    allow_open: bool,
    on_activity: Callable[[Activity], None],
    stop: threading.Event | None,
) -> None:
    check_whole("the concurrency", concurrency, 1)
    check_whole("the timeout", timeout_seconds, 1)
    finder = persistent(client, stop)
    # Tasks in hand outlive `stop`, but not an exception such as Ctrl-C.
    ended = threading.Event()
    hall = persistent(client, ended)
    running: set[Future[None]] = set()
    # When each task that is still listed may be looked at again.
    not_before: dict[str, float] = {}

    def run(task: Fields) -> None:
        try:
            on_activity(duty.handle(hall, task, timeout_seconds))
        except Exception as error:
            not_before[task["task_id"]] = time.monotonic() + RETRY_FAILED_SECONDS
            on_activity(Activity("failed", task["task_id"], str(error) or repr(error)))

    def sweep(pool: ThreadPoolExecutor) -> None:
        nonlocal running
        listed = {task["task_id"]: task for task in duty.find(finder)}
        for task_id in set(not_before).difference(listed):
            del not_before[task_id]
        for task_id, task in reversed(listed.items()):
            if not_before.get(task_id, 0) > time.monotonic():
                continue
            not_before[task_id] = math.inf
            is_open = task["panel"]["kind"] == "open" and not allow_open
            if detail := "its panel is open, so anyone could judge it" if is_open else duty.objection(task):
                on_activity(Activity("skipped", task_id, detail))
                continue
            if len(running) >= concurrency:
                running = wait(running, return_when=FIRST_COMPLETED).not_done
            if finder.http.stop.is_set():
                return
            running.add(pool.submit(run, task))

    def keep_beating() -> None:
        while not ended.wait(BEAT_SECONDS):
            # A refusal that lasts also ends the sweep, which reports it.
            with contextlib.suppress(GuildhallError):
                _beat(hall)

    bell = Bell(finder, duty.capability, lambda event: event["kind"] == duty.wakes_on)
    with contextlib.closing(bell), ThreadPoolExecutor(concurrency) as pool:
        try:
            # Not the persistent client, so that a wrong address is an error and not an endless wait.
            _beat(client)
            duty.prepare(finder)
            threading.Thread(target=keep_beating, daemon=True).start()
            on_activity(Activity("ready"))
            while True:
                sweep(pool)
                bell.wait()
        except Stopped:
            wait(running)
        finally:
            ended.set()


def _beat(hall: Guildhall) -> None:
    hall.publish(Kind.BEAT, {"status": "ok"})
