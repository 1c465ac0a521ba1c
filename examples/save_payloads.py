"""Saves the payloads of the queue "orders", over STOMP. With a node running on fan-out.yaml:

    python3 examples/save_payloads.py FOLDER [PORT]

It needs stomp.py 8, which Debian has as python3-stomp.
"""

import hashlib
import http.client
import json
import os
import queue
import sys
import urllib.error
import urllib.request
from pathlib import Path

import stomp


def save(placeholder, folder):
    """Streams the payload to disk, and gives the file its final name only if it is complete."""
    # A repeated delivery has the same id, so it replaces its own file.
    file = folder / placeholder["deliveryid"]
    part = file.with_suffix(".part")
    digest = hashlib.sha256()
    with urllib.request.urlopen(placeholder["dataref"], timeout=60) as payload, open(part, "wb") as out:
        while block := payload.read(1 << 20):
            digest.update(block)
            out.write(block)
        out.flush()
        os.fsync(out.fileno())
    # An inbox may not compute a SHA-256. The node always ends the download of a damaged payload early.
    is_complete = part.stat().st_size == int(placeholder["size"])
    if not is_complete or placeholder.get("sha256") not in (None, digest.hexdigest()):
        part.unlink()
        raise OSError("The download is incomplete or damaged")
    part.replace(file)
    entries = os.open(folder, os.O_RDONLY)
    os.fsync(entries)
    os.close(entries)
    print(placeholder["subject"], "is saved as", file, flush=True)


def process(frame, folder):
    """Saves the payload and returns the reply's headers. The node ignores a reply to a settled delivery (HTTP 410)."""
    try:
        save(json.loads(frame.body), folder)
        return {"outcome": "ack"}
    except (OSError, http.client.HTTPException) as error:
        return {"outcome": "nack", "code": "not-saved", "description": str(error)}


def main(folder="saved", port="61616"):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    frames = queue.Queue()

    class Listener(stomp.ConnectionListener):
        def on_message(self, frame):
            frames.put(frame)

        def on_disconnected(self):
            frames.put(None)

    # Without heartbeats, the broker closes a connection that is idle for a minute.
    broker = stomp.Connection12([("127.0.0.1", int(port))], heartbeats=(20_000, 0))
    broker.set_listener("placeholders", Listener())
    broker.connect(wait=True)
    broker.subscribe("queue://orders", id="orders", ack="client-individual", headers={"consumer-window-size": "0"})

    while frame := frames.get():
        headers = {"correlation-id": frame.headers["correlation-id"], "persistent": "true", **process(frame, folder)}
        broker.send(frame.headers["reply-to"], "", headers=headers)
        # This only removes the placeholder from its queue. The node learns the outcome from the reply.
        broker.ack(frame.headers["ack"])
    sys.exit("The connection to the broker is lost.")


if __name__ == "__main__":
    main(*sys.argv[1:])
