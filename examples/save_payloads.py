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
    """Streams the payload to disk, and gives it its name only if it is whole."""
    # A delivery that comes twice has the same id, and so replaces its own file.
    file = folder / placeholder["deliveryid"]
    part = file.with_suffix(".part")
    digest = hashlib.sha256()
    with urllib.request.urlopen(placeholder["dataref"], timeout=60) as payload, open(part, "wb") as out:
        while block := payload.read(1 << 20):
            digest.update(block)
            out.write(block)
        out.flush()
        os.fsync(out.fileno())
    # An inbox may take no SHA-256. The node cuts a damaged payload short in any case.
    is_whole = part.stat().st_size == int(placeholder["size"])
    if not is_whole or placeholder.get("sha256") not in (None, digest.hexdigest()):
        part.unlink()
        raise OSError("The download was cut short or damaged")
    part.replace(file)
    entries = os.open(folder, os.O_RDONLY)
    os.fsync(entries)
    os.close(entries)
    print(placeholder["subject"], "is saved as", file, flush=True)


def answer(frame, folder):
    """The headers of the reply. The node passes over one for a delivery that is settled, as it is after a 410."""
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

    # Without heartbeats, the broker ends a connection that is idle for a minute.
    broker = stomp.Connection12([("127.0.0.1", int(port))], heartbeats=(20_000, 0))
    broker.set_listener("placeholders", Listener())
    broker.connect(wait=True)
    broker.subscribe("queue://orders", id="orders", ack="client-individual", headers={"consumer-window-size": "0"})

    while frame := frames.get():
        headers = {"correlation-id": frame.headers["correlation-id"], "persistent": "true", **answer(frame, folder)}
        broker.send(frame.headers["reply-to"], "", headers=headers)
        # This only takes the placeholder off its queue. The reply is what tells the node.
        broker.ack(frame.headers["ack"])
    sys.exit("The connection to the broker is lost.")


if __name__ == "__main__":
    main(*sys.argv[1:])
