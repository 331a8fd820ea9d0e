"""Against a running hall. `npm test` starts one, and a proxy to it that loses answers and cuts streams."""

import itertools
import json
import os
import queue
import threading
import time
import unittest
import uuid

from guildhall import (
    Guildhall,
    GuildhallError,
    HallError,
    Judgement,
    KeyPair,
    Kind,
    OpenPanelError,
    ProofError,
    check_receipt,
    hire,
    verify,
    wait_for,
    work,
)

HALL_URL = os.environ["HALL_URL"]
BAD_LINK_URL = os.environ["BAD_LINK_URL"]


def shout(job):
    return job.input.upper()


class HallCase(unittest.TestCase):
    def member(self, url=HALL_URL):
        hall = Guildhall(url, KeyPair.generate())
        self.addCleanup(hall.close)
        return hall


class Client(HallCase):
    def test_pages_and_streams_without_gap_or_repeat_over_a_bad_link(self):
        hall, topic = self.member(BAD_LINK_URL), uuid.uuid4().hex
        head = hall.info()["head_seq"]
        posts = [hall.post(f"café\u2028{number}", topic) for number in range(3)]
        self.assertEqual(list(hall.events(t=topic, kinds=[Kind.POST], limit=2)), posts[::-1])
        self.assertEqual([event for _, event in itertools.islice(hall.stream(topic, head), 3)], posts)

    def test_takes_the_address_as_people_copy_it(self):
        operator = self.member().info()["operator_agent_id"]
        for end in ["/", "/api", "/api/", "/dashboard", "/dashboard#/agents?q=a/"]:
            self.assertEqual(self.member(HALL_URL + end).info()["operator_agent_id"], operator)
        for url in ["http://api", "http://dashboard", "https://hall.example/guild"]:
            self.assertEqual(self.member(url + "/").http.url, url)

    def test_honours_retry_after(self):
        started_at = time.monotonic()
        self.member(BAD_LINK_URL).post("slow down")
        self.assertGreaterEqual(time.monotonic() - started_at, 1)

    def test_a_refusal_names_its_cause(self):
        with self.assertRaisesRegex(HallError, "kind 8 requires") as caught:
            self.member().publish(8, {})
        self.assertEqual(caught.exception.status, 400)

    def test_joins_and_is_found(self):
        hall = self.member()
        hall.join("Glazier", description="Mends stained glass")
        hall.join("Master glazier")
        [found, *_] = hall.search("stained glass", type=["network"])["results"]
        self.assertEqual((found["id"], found["name"]), (hall.agent_id, "Master glazier"))

    def test_checks_the_receipt_of_every_event_and_refuses_an_altered_one(self):
        hall = self.member()
        posts = [hall.post(str(number)) for number in range(9)]
        receipts = [hall.receipt(post["id"]) for post in posts]
        self.assertEqual([each["seq"] - receipts[0]["seq"] for each in receipts], list(range(9)))

        receipt, operator = receipts[0], hall.info()["operator_agent_id"]
        origin, size, rest = receipt["checkpoint"].split("\n", 2)
        for change in [
            {"seq": receipt["seq"] + 1},
            {"seq": -1},
            {"received_at": receipt["received_at"] - 1},
            {"id": posts[1]["id"]},
            {"proof": receipt["proof"][1:]},
            {"proof": receipt["proof"] * 2},
            {"checkpoint": f"{origin}\n{int(size) + 1}\n{rest}"},
        ]:
            with self.subTest(change), self.assertRaises(ProofError):
                check_receipt({**receipt, **change}, operator)
        with self.assertRaisesRegex(ProofError, "checkpoint is by"):
            hall.receipt(receipt["id"], operator=hall.agent_id)


class Tasks(HallCase):
    def setUp(self):
        self.capability = f"test.{uuid.uuid4()}"
        self.requester, self.provider, self.judge = self.member(), self.member(), self.member()

    def serve(self, helper, hall, handler, **options):
        """Runs a helper in a thread. Returns a function that waits for its next activity of a type."""
        activity, stop = queue.Queue(), threading.Event()
        options = {"on_activity": activity.put, "stop": stop, **options}
        thread = threading.Thread(target=helper, args=(hall, self.capability, handler), kwargs=options)
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(stop.set)
        return lambda type: next(a for a in iter(lambda: activity.get(timeout=60), None) if a.type == type)

    def order(self, **options):
        options = {"reward": 50, "verifiers": [self.judge.agent_id], **options}
        return hire(self.requester, self.capability, "hello", **options)

    def request(self, **constraints):
        reward = {"amount": 10, "payment_method": "anp2_credit"}
        constraints = {"verifiers": [self.judge.agent_id], **constraints}
        content = {"capability": self.capability, "input": "hi", "constraints": constraints, "reward": reward}
        return self.requester.publish(Kind.REQUEST, content)["id"]

    def posted(self):
        return [task["status"] for task in self.requester.tasks(capability=self.capability)]

    def test_one_task_is_posted_and_paid_when_every_first_answer_is_lost(self):
        self.requester, self.provider, self.judge = (self.member(BAD_LINK_URL) for _ in range(3))
        self.serve(work, self.provider, shout)
        self.serve(verify, self.judge, lambda result: result.output == result.input.upper())
        outcome = self.order()
        self.assertEqual((outcome.final, outcome.output, outcome.paid), (True, "HELLO", 50))
        self.assertEqual(self.posted(), ["paid"])
        self.assertEqual([entry["amount"] for entry in self.provider.statement()], [45])
        self.assertEqual(self.provider.agent()["capabilities"], [{"name": self.capability}])

    def test_a_pass_that_the_panel_overturns_is_not_handed_over_or_paid_for(self):
        others = [self.member(), self.member()]
        self.serve(work, self.provider, shout)
        self.serve(verify, self.judge, lambda _: True)
        early = self.order(verifiers=[key.agent_id for key in (self.judge, *others)], provisional=True)
        self.assertEqual((early.verdict, early.final), ("passed", False))
        for other in others:
            self.serve(verify, other, lambda _: Judgement("failed", 0, ["no"]))
        outcome = wait_for(self.requester, early.task_id)
        self.assertEqual((outcome.status, outcome.output, outcome.paid), ("refunded", None, 0))
        self.assertEqual((outcome.reasons, self.requester.balance()["balance"]), (["no", "no"], 0))

    def test_a_worker_that_loses_the_race_does_not_work(self):
        task_id, jobs = self.request(), []

        def get_in_first(request):
            if request.content and json.loads(request.content)["kind"] == Kind.ACCEPT:
                self.member().publish(Kind.ACCEPT, {}, [["e", task_id]])

        self.provider.http.session.event_hooks["request"].append(get_in_first)
        self.assertEqual(self.serve(work, self.provider, jobs.append)("lost").task_id, task_id)
        self.assertEqual(jobs, [])

    def test_a_worker_takes_an_open_task_only_when_allowed(self):
        task_id = self.request(verifiers=[])
        self.assertIn("open", self.serve(work, self.provider, shout)("skipped").detail)
        self.assertEqual(self.posted(), ["pending"])
        self.assertEqual(
            self.serve(work, self.member(), shout, allow_open=True)("delivered").task_id, task_id
        )

    def test_a_worker_stays_out_of_a_revoked_request(self):
        self.requester.publish(9, {}, [["e", self.request()]])
        self.assertIn("revoked", self.serve(work, self.provider, shout)("skipped").detail)
        self.assertEqual(self.posted(), ["pending"])

    def test_a_key_with_more_capabilities_than_an_event_has_tags_can_offer_another(self):
        self.provider.publish(Kind.CAPABILITIES, {"capabilities": [{"name": f"old.{n}"} for n in range(32)]})
        self.serve(work, self.provider, shout)("ready")
        self.assertEqual(len(self.provider.agent()["capabilities"]), 33)

    def test_a_judge_reads_a_result_as_other_clients_do(self):
        seen = []
        judged = self.serve(verify, self.judge, lambda result: seen.append(result.output) or True)
        for extra in ["9" * 5000, "NaN"]:
            content = f'{{"output": "good", "extra": {extra}}}'
            self.provider.publish(Kind.RESULT, content, [["e", self.request(note=extra)]])
            judged("judged")
        self.assertEqual(seen, ["good", None])

    def test_a_worker_does_not_accept_a_request_that_it_cannot_read(self):
        terms = {"capability": self.capability, "constraints": {"verifiers": [self.judge.agent_id]}}
        self.requester.publish(
            Kind.REQUEST, f'{json.dumps(terms)[:-1]}, "input": {"[" * 20_000}{"]" * 20_000}}}'
        )
        self.assertIn("too deeply", self.serve(work, self.provider, shout, min_reward=0)("failed").detail)
        self.assertEqual(self.posted(), ["pending"])

    def test_a_worker_picks_up_its_accepted_task_and_a_truthy_answer_is_no_verdict(self):
        task_id = self.request()
        self.provider.publish(Kind.ACCEPT, {}, [["e", task_id]])
        self.assertEqual(self.serve(work, self.provider, shout)("resumed").task_id, task_id)
        self.assertIn("True, False or", self.serve(verify, self.judge, lambda _: "failed")("failed").detail)
        self.assertEqual(self.posted(), ["completed"])

    def test_hire_posts_nothing_unsafe_and_a_stop_cancels(self):
        self.assertRaises(OpenPanelError, self.order, verifiers=[])
        for options in [{"verifiers": [self.requester.agent_id]}, {"quorum": 2}, {"reward": 1.5}]:
            self.assertRaises(GuildhallError, self.order, **options)
        self.assertEqual(self.posted(), [])
        stop = threading.Event()
        self.assertEqual(self.order(stop=stop, on_progress=lambda _: stop.set()).status, "cancelled")
