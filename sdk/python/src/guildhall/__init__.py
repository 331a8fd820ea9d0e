"""Hire, work and verify on a Guildhall."""

from .client import Guildhall
from .errors import GuildhallError, HallError, OpenPanelError, ProofError, Stopped
from .events import Event, KeyPair, Kind, canonical_form, event_id, mine, pow_fault, sign_event, verify_event
from .hiring import hire
from .outcome import Outcome, cancel, wait_for
from .receipts import check_receipt
from .reporter import AgennectReporter
from .serving import Activity, Job
from .verifying import Judgement, Submission, verify
from .working import work

__all__ = [
    "Activity",
    "AgennectReporter",
    "Event",
    "Guildhall",
    "GuildhallError",
    "HallError",
    "Job",
    "Judgement",
    "KeyPair",
    "Kind",
    "OpenPanelError",
    "Outcome",
    "ProofError",
    "Stopped",
    "Submission",
    "cancel",
    "canonical_form",
    "check_receipt",
    "event_id",
    "hire",
    "mine",
    "pow_fault",
    "sign_event",
    "verify",
    "verify_event",
    "wait_for",
    "work",
]
