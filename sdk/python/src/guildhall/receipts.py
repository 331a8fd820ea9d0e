"""Checks a receipt: an RFC 6962 inclusion proof under a checkpoint that the operator signed."""

import base64
import hashlib
import re
import struct
from collections.abc import Mapping
from typing import Any

from .errors import ProofError
from .events import is_signed_by

KEY_ID_BYTES = 4
HASH_BYTES = 32
NOTE = re.compile(
    r"(?P<text>(?P<origin>guildhall/(?P<operator>[0-9a-f]{64})/[0-9a-f]{64})\n"
    r"(?P<size>0|[1-9][0-9]{0,14})\n(?P<root>\S+)\n)\n(?P<signatures>(?:\u2014 \S+ \S+\n)+)"
)


def check_receipt(receipt: Mapping[str, Any], operator: str) -> None:
    """Raises ProofError unless `operator` has signed for the event's place and time in the log."""
    try:
        size, root = _open_checkpoint(receipt["checkpoint"], operator.lower())
        event_id, seq, received_at = receipt["id"], receipt["seq"], receipt["received_at"]
        leaf = _hash(b"\0", struct.pack(">QQ", seq, received_at), bytes.fromhex(event_id))
        proof = [base64.b64decode(text, validate=True) for text in receipt["proof"]]
    except (KeyError, TypeError, ValueError, struct.error) as error:
        raise ProofError(f"not a receipt: {error!r}") from error
    is_sound = 1 <= seq <= size and all(len(sibling) == HASH_BYTES for sibling in proof)
    if not is_sound or _root_from(leaf, seq - 1, size, proof) != root:
        raise ProofError(f"the proof does not put {event_id} at seq {seq}, received at {received_at}")


def _open_checkpoint(note: str, operator: str) -> tuple[int, bytes]:
    parts = NOTE.fullmatch(note)
    if not parts:
        raise ProofError("not a Guildhall checkpoint")
    if parts["operator"] != operator:
        raise ProofError(f"the checkpoint is by {parts['operator']}, not {operator}")
    lines = [line.split(" ") for line in parts["signatures"].splitlines()]
    signatures = [base64.b64decode(text)[KEY_ID_BYTES:] for _, name, text in lines if name == parts["origin"]]
    if not any(is_signed_by(operator, parts["text"].encode(), signature) for signature in signatures):
        raise ProofError("the checkpoint does not carry its operator's signature")
    return int(parts["size"]), base64.b64decode(parts["root"], validate=True)


def _root_from(leaf: bytes, index: int, size: int, proof: list[bytes]) -> bytes | None:
    """RFC 6962 §2.1.1, from the root down. None if the proof has the wrong length."""
    if size == 1 or not proof:
        return leaf if size == 1 and not proof else None
    split = 1 << ((size - 1).bit_length() - 1)
    *lower, sibling = proof
    if index < split:
        left = _root_from(leaf, index, split, lower)
        return left and _hash(b"\1", left, sibling)
    right = _root_from(leaf, index - split, size - split, lower)
    return right and _hash(b"\1", sibling, right)


def _hash(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()
