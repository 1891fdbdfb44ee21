"""Prunes an agent's own Messages array through the daemon's socket, then fetches something that was cut.

With the daemon running: python3 examples/compact.py
"""

import json
import os
import socket
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

STATE = Path(os.environ.get("FJCD_HOME") or Path.home() / ".local/state/fjcd")


def post(path: str, body: object) -> Any:
    """docs/openapi.json describes each route."""
    with closing(HTTPConnection("fjcd")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(str(STATE / "fjcd.sock"))
        connection.request("POST", path, json.dumps(body))
        response = connection.getresponse()
        answer = json.load(response)
    if response.status != 200:
        raise RuntimeError(answer["error"])
    return answer


def main() -> None:
    log = "\n".join(f"request {n} took {n} ms" for n in range(500))
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "cat app.log"}}
    messages = [
        {"role": "user", "content": "Why is the service slow?"},
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": log}]},
        {"role": "assistant", "content": "Each request takes longer than the last."},
    ]

    # On "pruned", go on with answer["messages"]. On "fallback", summarise as you would without fjcd.
    options = {"preserveRecentMessages": 1, "summarise": "all"}
    answer = post("/v1/compact", {"sessionId": "example", "messages": messages, "options": options})
    print(answer["toast"])

    result = post("/v1/recall", {"ref": answer["decisions"][0]["ref"]})["result"]
    print("The log's last line is still to be had:", result.splitlines()[-1])


if __name__ == "__main__":
    main()
