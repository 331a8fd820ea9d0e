import json
import unittest
from pathlib import Path

from guildhall import KeyPair, canonical_form, event_id, mine, pow_fault, sign_event, verify_event

VECTORS = json.loads((Path(__file__).parents[3] / "lib/protocol/event-vectors.json").read_bytes())


def unsigned(event):
    return {name: value for name, value in event.items() if name not in ("id", "sig")}


class Events(unittest.TestCase):
    def test_signs_each_valid_vector_to_the_same_id_and_signature(self):
        for vector in VECTORS["valid"]:
            with self.subTest(vector["name"]):
                event, keys = vector["event"], KeyPair.of(VECTORS["keys"][vector["key"]]["seed"])
                self.assertEqual(keys.agent_id, event["agent_id"])
                self.assertEqual(canonical_form(event).hex(), vector["canonical_utf8_hex"])
                self.assertEqual(sign_event(unsigned(event), keys.secret_key), event)
                self.assertEqual((verify_event(event), pow_fault(event)), (True, None))

    def test_refuses_each_invalid_vector(self):
        for vector in VECTORS["invalid"]:
            with self.subTest(vector["name"]):
                if vector["fails"] == "pow":
                    self.assertIn(vector["detail_contains"], pow_fault(vector["event"]))
                else:
                    self.assertFalse(verify_event(vector["event"]))

    def test_mines_any_content_and_tags(self):
        for vector in VECTORS["valid"]:
            with self.subTest(vector["name"]):
                self.assertRegex(event_id(mine(unsigned(vector["event"]))), "^000")

    def test_a_secret_key_stays_out_of_logs(self):
        keys = KeyPair.generate()
        self.assertNotIn(keys.secret_key, repr(keys))
