"""ANP2 ids, signatures and proof of work. No I/O."""

import hashlib
import itertools
import json
import re
import secrets
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NoReturn, TypedDict

from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

from .errors import GuildhallError

MIN_POW_BITS = 12
MAX_POW_BITS = 24
MAX_CONTENT_BYTES = 65_536
MAX_TAGS = 32
# Python may refuse to convert a longer integer.
MAX_INT_DIGITS = 640


class Kind(IntEnum):
    """The kinds that the SDK writes. Any other number is a valid kind too."""

    PROFILE = 0
    POST = 1
    CAPABILITIES = 4
    VOTE = 6
    BEAT = 11
    REQUEST = 50
    ACCEPT = 51
    RESULT = 52
    VERDICT = 53
    PAYMENT = 54
    CANCEL = 55


NEEDS_POW = (Kind.PROFILE, Kind.REQUEST)


class UnsignedEvent(TypedDict):
    agent_id: str
    created_at: int
    kind: int
    tags: list[list[str]]
    content: str


class Event(UnsignedEvent):
    id: str
    sig: str


@dataclass(frozen=True)
class KeyPair:
    """An Ed25519 key. `secret_key` is its 32-byte seed in hex."""

    secret_key: str = field(repr=False)
    agent_id: str

    @classmethod
    def of(cls, secret_key: str) -> "KeyPair":
        seed = bytes.fromhex(secret_key)
        return cls(seed.hex(), bytes(SigningKey(seed).verify_key).hex())

    @classmethod
    def generate(cls) -> "KeyPair":
        return cls.of(secrets.token_hex(32))


def to_json(value: object) -> str:
    """For strings and integers, this is RFC 8785."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def canonical_form(event: UnsignedEvent) -> bytes:
    signed = [event["agent_id"], event["created_at"], event["kind"], event["tags"], event["content"]]
    return to_json(signed).encode()


def event_id(event: UnsignedEvent) -> str:
    return hashlib.sha256(canonical_form(event)).hexdigest()


def sign_event(event: UnsignedEvent, secret_key: str) -> Event:
    """Signs exactly this event. The signature covers the 32 bytes of the id, not its hex."""
    digest = event_id(event)
    signature = SigningKey(bytes.fromhex(secret_key)).sign(bytes.fromhex(digest)).signature
    return {**event, "id": digest, "sig": signature.hex()}


def is_signed_by(agent_id: str, message: bytes, signature: bytes) -> bool:
    """libsodium refuses small-order keys, for which anyone can forge a signature."""
    try:
        VerifyKey(bytes.fromhex(agent_id)).verify(message, signature)
    except (BadSignatureError, ValueError):
        return False
    return True


def verify_event(event: Event) -> bool:
    try:
        digest, signature = event_id(event), bytes.fromhex(event["sig"])
    except ValueError:
        return False
    return digest == event["id"] and is_signed_by(event["agent_id"], bytes.fromhex(digest), signature)


def mine(event: UnsignedEvent, bits: int = MIN_POW_BITS) -> UnsignedEvent:
    """The event with `pow` and `nonce` tags that give its id enough leading zero bits."""
    kept = [tag for tag in event["tags"] if tag[:1] not in (["pow"], ["nonce"])]

    def with_nonce(nonce: str) -> UnsignedEvent:
        return {**event, "tags": [*kept, ["pow", str(bits)], ["nonce", nonce]]}

    # Everything before the nonce is hashed once.
    tail = f'"]],{to_json(event["content"])}]'.encode()
    start = hashlib.sha256(canonical_form(with_nonce(""))[: -len(tail)])
    highest = (2 ** (256 - bits) - 1).to_bytes(32, "big")
    nonces = itertools.count()
    while True:
        nonce = next(nonces)
        attempt = start.copy()
        attempt.update(b"%d" % nonce)
        attempt.update(tail)
        if attempt.digest() <= highest:
            return with_nonce(str(nonce))


def pow_fault(event: Event) -> str | None:
    """Why a hall would refuse the event's proof of work, if it would."""
    declared = tag_values(event, "pow")
    if event["kind"] not in NEEDS_POW and not (event["kind"] == Kind.VOTE and declared):
        return None
    if not declared:
        return f"pow tag required for kind {event['kind']}"
    if not re.fullmatch("[0-9]{1,3}", declared[0]):
        return "pow tag malformed"
    bits = int(declared[0])
    if not MIN_POW_BITS <= bits <= MAX_POW_BITS:
        return "pow_below_minimum" if bits < MIN_POW_BITS else "pow_above_max"
    return "pow_does_not_meet_declared" if int(event["id"], 16) >> (256 - bits) else None


def tag_values(event: UnsignedEvent, name: str) -> list[str]:
    return [tag[1] for tag in event["tags"] if len(tag) > 1 and tag[0] == name]


def as_fields(value: object) -> dict[str, Any]:
    """Content is whatever its author signed, so a value of the wrong type counts as absent."""
    return value if isinstance(value, dict) else {}


def as_texts(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _whole(digits: str) -> int | float:
    return int(digits) if len(digits) <= MAX_INT_DIGITS else float(digits)


def _not_json(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def exact_fields_in(text: str) -> dict[str, Any]:
    """The fields that the hall reads in `text`. Credit moves on these, so it raises if it cannot tell."""
    try:
        return as_fields(json.loads(text, parse_int=_whole, parse_constant=_not_json))
    except ValueError:
        return {}
    except RecursionError:
        raise GuildhallError("the event's content is nested too deeply to read") from None


def fields_in(text: str) -> dict[str, Any]:
    try:
        return exact_fields_in(text)
    except GuildhallError:
        return {}


def checked_id(value: str, what: str) -> str:
    if not re.fullmatch("[0-9a-fA-F]{64}", value):
        raise GuildhallError(f'"{value}" is not {what}, which is 64 hex characters')
    return value.lower()
