#!/usr/bin/python3
"""Load the playground with many clients that check its first example. It starts its own server, on loopback."""

import argparse
import importlib
import re
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
support = importlib.import_module("support")


def ask(server: Any, request: dict[str, Any]) -> tuple[str, float]:
    start = time.monotonic()
    try:
        answer = server.check(**request)
        right = answer.status == 200 and answer.report["status"] == 6
        refused = answer.status == 503 and answer.report["error"]
        outcome = "answered" if right else "refused" if refused else f"WRONG (HTTP {answer.status})"
    except (OSError, ValueError) as error:
        outcome = f"WRONG ({error})"
    return outcome, time.monotonic() - start


def client(server: Any, request: dict[str, Any], deadline: float) -> list[tuple[str, float]]:
    results = []
    while time.monotonic() < deadline:
        results.append(ask(server, request))
        time.sleep(0.25 if results[-1][0] == "refused" else 0)
    return results


def resident_mb(server: Any) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024


def load(server: Any, request: dict[str, Any], clients: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(clients) as pool:
        futures = [pool.submit(client, server, request, deadline) for _ in range(clients)]
        memory = []
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(f"{resident_mb(server):.1f}")
    results = [result for future in futures for result in future.result()]
    counts = Counter(outcome for outcome, _ in results)
    print(f"{clients} clients for {seconds:.0f} s: {', '.join(f'{count} {name}' for name, count in counts.items())};"
          f" the longest wait was {max(wait for _, wait in results):.1f} s")
    print(f"the server's resident memory, at even intervals: {', '.join(memory)} MB")
    return set(counts) <= {"answered", "refused"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with support.Server() as server:
        request = server.ask("GET", "/api/setup").report["examples"][0]["request"]
        return int(not load(server, request, options.clients, options.seconds))


if __name__ == "__main__":
    sys.exit(main())
