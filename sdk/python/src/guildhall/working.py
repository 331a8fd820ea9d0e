import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .client import Fields, Guildhall
from .errors import GuildhallError
from .events import MAX_TAGS, Event, Kind, as_fields, as_texts, checked_id, tag_values
from .serving import LIST_PAGE, Activity, Job, in_time, serve
from .steps import check_whole, is_counted, request_of, step_tags


def work(
    hall: Guildhall,
    capability: str,
    worker: Callable[[Job], object],
    *,
    min_reward: int = 1,
    requesters: Sequence[str] = (),
    description: str | None = None,
    concurrency: int = 1,
    timeout_seconds: int = 300,
    allow_open: bool = False,
    on_activity: Callable[[Activity], None] = lambda _: None,
    stop: threading.Event | None = None,
) -> None:
    """Offers a capability and does its tasks, starting with those that this key has accepted.

    `worker` returns the output. If it raises, nothing is delivered and nobody pays.
    Once `stop` is set, this finishes the tasks in hand and returns.
    """
    check_whole("the least reward", min_reward, 0)
    listed = [checked_id(key, "a requester's key") for key in requesters]
    serve(
        hall,
        _Work(capability, hall.agent_id, worker, min_reward, listed, description, on_activity),
        concurrency=concurrency,
        timeout_seconds=timeout_seconds,
        allow_open=allow_open,
        on_activity=on_activity,
        stop=stop,
    )


@dataclass
class _Work:
    capability: str
    me: str
    worker: Callable[[Job], object]
    min_reward: int
    requesters: list[str]
    description: str | None
    on_activity: Callable[[Activity], None]
    wakes_on: Kind = Kind.REQUEST
    is_first_sweep: bool = True

    def prepare(self, hall: Guildhall) -> None:
        """A declaration replaces the one before, so this one repeats the key's other capabilities."""
        declared = (hall.agent() or {}).get("capabilities", [])
        current = next((entry for entry in declared if _name_of(entry) == self.capability), None)
        if current and self.description in (None, as_fields(current).get("description")):
            return
        described = {"description": self.description} if self.description else {}
        offered = {**as_fields(current), "name": self.capability, **described}
        entries = [*(entry for entry in declared if entry is not current), offered]
        tags = [["cap", name] for name in as_texts([_name_of(entry) for entry in entries])]
        hall.publish(Kind.CAPABILITIES, {"capabilities": entries}, tags[-MAX_TAGS:])

    def find(self, hall: Guildhall) -> Iterator[Fields]:
        yield from hall.tasks(capability=self.capability, status="pending", limit=LIST_PAGE)
        # Later, an accepted task is in hand already, here or in another process with this key.
        if self.is_first_sweep:
            yield from hall.tasks(
                capability=self.capability, status="accepted", provider=self.me, limit=LIST_PAGE
            )
        self.is_first_sweep = False

    def objection(self, task: Fields) -> str | None:
        panel = task["panel"]
        objections = {
            "this key requested it": task["requester"] == self.me,
            "this key is on its panel": self.me in panel["keys"],
            "nobody can judge it, so it cannot pay": panel["kind"] != "open" and not panel["keys"],
            "its requester is not listed": self.requesters and task["requester"] not in self.requesters,
            f"its reward of {task['amount']} is under {self.min_reward}": task["amount"] < self.min_reward,
        }
        return next((why for why, holds in objections.items() if holds and task["status"] == "pending"), None)

    def handle(self, hall: Guildhall, task: Fields, timeout: float) -> Activity:
        task_id = task["task_id"]
        tags = [*step_tags(task_id, self.capability), ["p", task["requester"]]]
        is_resumed = task["status"] == "accepted"
        if not is_resumed and (setback := self._win(hall, task_id, tags)):
            return setback
        thread = hall.task(task_id)
        if thread["status"] != "accepted" or thread["provider"] != self.me:
            return _lost(thread)
        self.on_activity(Activity("resumed" if is_resumed else "accepted", task_id))

        limit = min(timeout, task["deadline"] + 1 - hall.info()["time"])
        job = Job(
            task_id,
            self.capability,
            request_of(thread).get("input"),
            task["requester"],
            task["amount"],
            limit,
        )
        started_at = time.monotonic()
        output = in_time(limit, lambda: self.worker(job))
        if output is None:
            raise GuildhallError("the worker returned nothing")
        content = {
            "task_id": task_id,
            "output": output,
            "output_format": "text" if isinstance(output, str) else "json",
            "runtime_ms": round((time.monotonic() - started_at) * 1000),
        }
        result = hall.publish(Kind.RESULT, content, tags)
        after = hall.task(task_id)
        return Activity("delivered", task_id) if is_counted(after, result) else _lost(after)

    def _win(self, hall: Guildhall, task_id: str, tags: list[list[str]]) -> Activity | None:
        """Accepts the task. Says why not, unless this very accept is the one that the ledger counted."""
        before = hall.task(task_id)
        if before["status"] != "pending":
            return _lost(before)
        providers = as_texts(as_fields(request_of(before).get("constraints")).get("providers"))
        for keys in (providers, tag_values(before["request"], "bootstrap_for")):
            if keys and self.me not in map(str.lower, keys):
                return Activity("skipped", task_id, "it is reserved for other keys")
        if not _is_visible(hall, before["request"]):
            return Activity("skipped", task_id, "its request was revoked or hidden")
        accept = hall.publish(Kind.ACCEPT, {"nonce": secrets.token_hex(12)}, tags)
        after = hall.task(task_id)
        return None if after["winning_accept_id"] == accept["id"] else _lost(after)


def _is_visible(hall: Guildhall, request: Event) -> bool:
    """The ledger keeps a revoked or hidden request pending. Lists of events leave it out."""
    second = request["created_at"]
    listed = hall.events(kinds=[Kind.REQUEST], authors=[request["agent_id"]], since=second, until=second)
    return any(event["id"] == request["id"] for event in listed)


def _lost(task: Fields) -> Activity:
    return Activity("lost", task["task_id"], f"it is {task['status']}")


def _name_of(entry: object) -> object:
    return entry if isinstance(entry, str) else as_fields(entry).get("name") or as_fields(entry).get("id")
