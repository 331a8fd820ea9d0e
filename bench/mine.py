"""Prints how many nonces a second the Python SDK tries: mine.py CONTENT_BYTES SECONDS."""

import sys
import time

from guildhall import mine

content, seconds = "x" * int(sys.argv[1]), float(sys.argv[2])
tries, start = 0, time.perf_counter()
while time.perf_counter() - start < seconds:
    event = mine({"agent_id": "0" * 64, "created_at": tries, "kind": 50, "tags": [], "content": content})
    tries += int(event["tags"][-1][1]) + 1
print(tries / (time.perf_counter() - start))
