"""Saves the payloads of a queue outlet. Usage: poll_payloads.py NODE-URL OUTLET FOLDER"""
import hashlib, json, os, sys, urllib.request

node, outlet, folder = sys.argv[1:]
token = os.environ.get("CLOAKROOM_TOKEN")
os.makedirs(folder, exist_ok=True)

def call(method, url):
    headers = {"Authorization": "Bearer " + token} if token else {}
    return urllib.request.urlopen(urllib.request.Request(url, method=method, headers=headers), timeout=90)

while True:
    with call("POST", f"{node.rstrip('/')}/v1/outlets/{outlet}/next?wait=30s&ackTimeout=45s") as response:
        if response.status == 204:
            continue
        placeholder = json.load(response)
    # The delivery's id is the same in every attempt, so a repeat replaces its own file.
    path = os.path.join(folder, placeholder["deliveryid"])
    part, digest = f"{path}.{placeholder['attempt']}.part", hashlib.sha256()
    with call("GET", placeholder["dataref"]) as payload, open(part, "wb") as file:
        while block := payload.read(1 << 20):
            file.write(block)
            digest.update(block)
        file.flush()
        os.fsync(file.fileno())
    if os.path.getsize(part) != int(placeholder["size"]) or digest.hexdigest() != placeholder.get("sha256", digest.hexdigest()):
        os.remove(part)
        call("POST", placeholder["nackurl"]).close()
        continue
    os.replace(part, path)
    os.fsync(entries := os.open(folder, os.O_RDONLY))
    os.close(entries)
    call("POST", placeholder["ackurl"]).close()
