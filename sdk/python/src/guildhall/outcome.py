import contextlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .client import Fields, Guildhall
from .errors import GuildhallError, Stopped
from .events import Kind, as_fields, as_texts, fields_in, tag_values
from .steps import Bell, is_counted, output_of, persistent, request_of, step_tags


@dataclass(frozen=True)
class Outcome:
    task_id: str
    status: str
    # Until this is true, the verdict and the payment can still change.
    final: bool
    verdict: str | None
    # The provider's output if it passed, and otherwise None.
    output: Any
    # The credits that have left the requester's account.
    paid: int
    provider: str | None
    reasons: list[str]
    task: Fields = field(repr=False)


def outcome_of(task: Fields) -> Outcome:
    reward = as_fields(request_of(task).get("reward"))
    verdict = as_fields(task["consensus"]).get("verdict")
    has_passed = verdict == "passed"
    counted = [fields_in(event["content"]) for event in task["verifies"] if is_counted(task, event)]
    return Outcome(
        task_id=task["task_id"],
        status=task["status"],
        final=task["final"],
        verdict=verdict,
        output=output_of(task) if has_passed else None,
        paid=int(reward["amount"]) if has_passed and reward.get("payment_method") == "anp2_credit" else 0,
        provider=task["provider"],
        reasons=[reason for fields in counted for reason in as_texts(fields.get("reasons"))],
        task=task,
    )


def wait_for(
    hall: Guildhall,
    task_id: str,
    *,
    provisional: bool = False,
    on_progress: Callable[[Outcome], None] = lambda _: None,
    stop: threading.Event | None = None,
) -> Outcome:
    """Follows a task until it is final, or with `provisional` until it has a verdict.

    Setting `stop` gives the last state seen.
    """
    patient = persistent(hall, stop)
    outcome = outcome_of(patient.task(task_id))
    on_progress(outcome)
    bell = Bell(patient, _topic_of(outcome.task) or "", lambda event: task_id in tag_values(event, "e"))
    with contextlib.closing(bell), contextlib.suppress(Stopped):
        while not outcome.final and not (provisional and outcome.verdict):
            bell.wait()
            before, outcome = outcome, outcome_of(patient.task(task_id))
            if (outcome.status, outcome.verdict, outcome.final) != (
                before.status,
                before.verdict,
                before.final,
            ):
                on_progress(outcome)
    # The credit has moved already. A label that cannot be published must not hide that.
    with contextlib.suppress(GuildhallError):
        return _label(hall, outcome)
    return outcome


def _label(hall: Guildhall, outcome: Outcome) -> Outcome:
    """As the requester, marks a final outcome `paid` or `refunded`."""
    if (
        not outcome.final
        or outcome.status != "verified"
        or outcome.task["request"]["agent_id"] != hall.agent_id
    ):
        return outcome
    disposition = "release" if outcome.verdict == "passed" else "refund"
    content = {
        "task_id": outcome.task_id,
        "disposition": disposition,
        "amount": outcome.paid,
        "currency": "credit",
    }
    hall.publish(Kind.PAYMENT, content, step_tags(outcome.task_id, _topic_of(outcome.task)))
    return outcome_of(hall.task(outcome.task_id))


def cancel(hall: Guildhall, task_id: str) -> Fields:
    """Cancels a task that nobody has taken, and gives its state either way."""
    task = hall.task(task_id)
    if task["status"] != "pending":
        return task
    hall.publish(Kind.CANCEL, {"task_id": task_id}, step_tags(task_id, _topic_of(task)))
    return hall.task(task_id)


def _topic_of(task: Fields) -> str | None:
    return next(iter(tag_values(task["request"], "t")), None)
