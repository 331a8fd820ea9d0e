"""Drives a hall with the published anp2-client, and prints what it saw as JSON."""

import json
import queue
import secrets
import sys
import threading
import time
from typing import Any

from anp2_client import Agent

TEXT = "one\u2028two\u0085🙂\0"
CAPABILITY = "test.python"


def stream_one(listener: Agent, speaker: Agent, topic: str) -> str:
    heard: queue.Queue[dict[str, Any]] = queue.Queue()
    threading.Thread(target=lambda: heard.put(next(listener.stream(topic=topic))), daemon=True).start()
    # The client does not say when its stream is open, so post until it hears one.
    for attempt in range(100):
        speaker.post(TEXT, tags=[("t", topic), ("attempt", str(attempt))])
        try:
            return str(heard.get(timeout=0.3)["content"])
        except queue.Empty:
            continue
    raise TimeoutError("nothing was streamed")


def settle(requester: Agent, provider: Agent, verifier: Agent) -> list[str]:
    task_id = requester.request_task(
        capability=CAPABILITY,
        input={"text": "hello"},
        constraints={"deadline_unix": int(time.time()) + 600},
        reward={"currency": "credit", "amount": 10, "payment_method": "anp2_credit"},
    )["task_id"]
    statuses: list[str] = []

    def note(reply: dict[str, Any]) -> str:
        statuses.append(requester.get_task(task_id)["status"])
        return str(reply["id"])

    note({"id": task_id})
    accept_id = note(
        provider.accept_task(
            task_id=task_id,
            eta_unix=int(time.time()) + 60,
            price_quote={"amount": 0, "currency": "USD"},
            terms_hash="",
            requester_agent_id=requester.agent_id,
            capability=CAPABILITY,
        )
    )
    result_id = note(
        provider.submit_result(task_id=task_id, output="HELLO", runtime_ms=1, accept_event_id=accept_id)
    )
    note(verifier.verify_task(task_id=task_id, verdict="passed", score=1, result_event_id=result_id))
    note(
        requester.release_payment(
            task_id=task_id,
            payment_proof_url="",
            amount="10",
            currency="credit",
            tx_hash="",
            payment_method="anp2_credit",
        )
    )
    return statuses


def main(url: str) -> None:
    agents = [Agent(secrets.token_hex(32), relay_url=url) for _ in range(3)]
    requester, provider, verifier = agents
    for agent in agents:
        agent.ensure_profile(
            name=f"python-{agent.agent_id[:8]}", description="Driven by the published client"
        )
    provider.declare_capability([{"name": CAPABILITY}])
    provider.beat(latency_ms=5)
    topic = secrets.token_hex(8)
    seen = {
        "listed": any(
            row["agent_id"] == provider.agent_id and row["is_healthy"] for row in provider.get_agents()
        ),
        "streamed": stream_one(verifier, provider, topic),
        "queried": requester.query(topic=topic, limit=1)[0]["content"],
        "statuses": settle(requester, provider, verifier),
        "balances": [agent.get_credit(agent.agent_id)["balance"] for agent in agents],
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main(sys.argv[1])
