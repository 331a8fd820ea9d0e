import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from .client import Fields, Guildhall
from .errors import GuildhallError
from .events import Kind
from .serving import LIST_PAGE, Activity, Job, in_time, serve
from .steps import is_counted, output_of, request_of, step_tags


@dataclass(frozen=True)
class Submission(Job):
    # Whatever the provider wrote. Do not trust it.
    output: Any
    provider: str


@dataclass(frozen=True)
class Judgement:
    verdict: Literal["passed", "failed", "disputed"]
    score: float | None = None
    reasons: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.verdict not in ("passed", "failed", "disputed"):
            raise GuildhallError("a verdict is passed, failed or disputed")
        if self.score is not None and not 0 <= self.score <= 1:
            raise GuildhallError("a score is from 0 to 1")


def verify(
    hall: Guildhall,
    capability: str,
    judge: Callable[[Submission], bool | Judgement],
    *,
    concurrency: int = 1,
    timeout_seconds: int = 300,
    allow_open: bool = False,
    on_activity: Callable[[Activity], None] = lambda _: None,
    stop: threading.Event | None = None,
) -> None:
    """Judges the results of a capability, on the panels that this key belongs to, until `stop` is set.

    True passes and False fails. If `judge` raises, no verdict is given, and it is asked again a minute later.
    """
    serve(
        hall,
        _Verify(capability, hall.agent_id, judge),
        concurrency=concurrency,
        timeout_seconds=timeout_seconds,
        allow_open=allow_open,
        on_activity=on_activity,
        stop=stop,
    )


@dataclass
class _Verify:
    capability: str
    me: str
    judge: Callable[[Submission], bool | Judgement]
    wakes_on: Kind = Kind.RESULT

    def prepare(self, hall: Guildhall) -> None:
        """A verifier declares nothing."""

    def find(self, hall: Guildhall) -> Iterator[Fields]:
        # A task with an outcome is included, because the rest of its panel can still overturn that.
        unsettled = hall.tasks(capability=self.capability, final=False, limit=LIST_PAGE)
        return (task for task in unsettled if task["status"] == "completed" or task["outcome"])

    def objection(self, task: Fields) -> str | None:
        if self.me in (task["requester"], task["provider"]):
            return "this key is a party to it"
        is_member = task["panel"]["kind"] == "open" or self.me in task["panel"]["keys"]
        return None if is_member else "this key is not on its panel"

    def handle(self, hall: Guildhall, task: Fields, timeout: float) -> Activity:
        task_id = task["task_id"]
        thread = hall.task(task_id)
        if thread["final"]:
            return Activity("skipped", task_id, "it is final")
        if any(event["agent_id"] == self.me and is_counted(thread, event) for event in thread["verifies"]):
            return Activity("skipped", task_id, "this key has judged it")

        submission = Submission(
            task_id=task_id,
            capability=self.capability,
            input=request_of(thread).get("input"),
            requester=task["requester"],
            reward=task["amount"],
            timeout=timeout,
            output=output_of(thread),
            provider=thread["provider"],
        )
        judgement = _judgement_of(in_time(timeout, lambda: self.judge(submission)))
        result_id = thread["results"][0]["id"]
        tags = [*step_tags(task_id, self.capability), ["e", result_id, "result"], ["p", thread["provider"]]]
        vote = hall.publish(Kind.VERDICT, {"task_id": task_id, **asdict(judgement)}, tags)
        if is_counted(hall.task(task_id), vote):
            return Activity("judged", task_id, judgement.verdict)
        return Activity("lost", task_id, f'the verdict "{judgement.verdict}" did not count')


def _judgement_of(answer: object) -> Judgement:
    """Credit moves on this, so nothing is read as a pass for being truthy."""
    if isinstance(answer, bool):
        return Judgement("passed" if answer else "failed")
    if not isinstance(answer, Judgement):
        raise GuildhallError("a judge returns True, False or a Judgement")
    return answer
