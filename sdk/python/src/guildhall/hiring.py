import contextlib
import secrets
import threading
from collections.abc import Callable, Sequence

from .client import Guildhall
from .errors import GuildhallError, HallError, OpenPanelError, Stopped
from .events import Kind, checked_id
from .outcome import Outcome, cancel, outcome_of, wait_for
from .steps import check_whole, persistent

MAX_REWARD = 1_000_000_000
TIDY_SECONDS = 10


def hire(
    hall: Guildhall,
    capability: str,
    input: object,
    *,
    reward: int,
    verifiers: Sequence[str] = (),
    quorum: int = 1,
    providers: Sequence[str] = (),
    deadline_seconds: int = 600,
    allow_open: bool = False,
    provisional: bool = False,
    on_signed: Callable[[str], None] = lambda _: None,
    on_progress: Callable[[Outcome], None] = lambda _: None,
    stop: threading.Event | None = None,
) -> Outcome:
    """Posts one task and waits for its outcome.

    Setting `stop` cancels the task if nobody has taken it, and gives its state at that moment.
    Ctrl-C cancels it likewise. `on_signed` gets the task's id before the request is sent.
    """
    if not capability:
        raise GuildhallError("a task needs a capability")
    check_whole("the reward", reward, 0, MAX_REWARD)
    check_whole("the quorum", quorum, 1)
    check_whole("the deadline", deadline_seconds, 1)
    named = [checked_id(key, "a verifier's key") for key in verifiers]
    allowed = [checked_id(key, "a provider's key") for key in providers]

    info = hall.info()
    panel = named or [held["agent_id"] for held in hall.appointments() if held["role"] == "verifier"]
    if panel:
        _check_panel(set(panel) - {hall.agent_id, info["treasury_agent_id"]}, quorum, allowed)
    elif not allow_open:
        raise OpenPanelError(
            "this hall has appointed no verifier and the task names none, so anyone could judge it"
        )

    deadline = info["time"] + deadline_seconds
    content = {
        "capability": capability,
        "input": input,
        "constraints": {
            "deadline_unix": deadline,
            "verifiers": named,
            "providers": allowed,
            "quorum": quorum,
        },
        "reward": {"currency": "credit", "amount": reward, "payment_method": "anp2_credit"},
        # Without it, two equal hires in one second would be one event.
        "nonce": secrets.token_hex(12),
    }
    request = hall.sign(Kind.REQUEST, content, [["t", capability], ["cap_wanted", capability]])
    task_id = request["id"]
    on_signed(task_id)

    patient = persistent(hall, stop)
    # Tidying up must work after a stop, and must not take for ever.
    brief = hall.using(retry_seconds=TIDY_SECONDS, fresh=True, stop=threading.Event())
    try:
        with contextlib.suppress(Stopped):
            patient.send(request)
            if patient.task(task_id)["panel"]["kind"] == "open" and not allow_open:
                status = cancel(patient, task_id)["status"]
                raise GuildhallError(
                    f"the hall lost its last verifier, so the panel is open and the task {status}"
                )
            outcome = wait_for(hall, task_id, provisional=provisional, on_progress=on_progress, stop=stop)
            if outcome.final or not patient.http.stop.is_set():
                return outcome
        return outcome_of(cancel(brief, task_id))
    except KeyboardInterrupt:
        with contextlib.suppress(GuildhallError):
            cancel(brief, task_id)
        raise
    except GuildhallError as error:
        if isinstance(error, HallError) and error.status == 400:
            raise
        raise GuildhallError(f"{error}. Look up task {task_id} before you hire again") from error


def _check_panel(panel: set[str], quorum: int, providers: list[str]) -> None:
    if len(panel) < quorum:
        raise GuildhallError(
            f"the task needs {quorum} on its panel and has {len(panel)}: "
            "the requester and the treasury cannot judge"
        )
    if providers and panel.issuperset(providers):
        raise GuildhallError("nobody could take the task: a key on its panel cannot be its provider")
