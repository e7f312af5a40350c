"""Usage: CGD_SOCKET=$(cgctl address) python3 client.py FILE.inp. Prints the lowest pressure."""

import json
import os
import socket
import sys
from pathlib import Path

params = {"inp": Path(sys.argv[1]).read_text(), "report": {"fields": []}}
request = {"jsonrpc": "2.0", "id": 1, "method": "network.solve", "params": params}
with socket.socket(socket.AF_UNIX) as daemon:
    daemon.connect(os.environ["CGD_SOCKET"])
    daemon.sendall(json.dumps(request).encode() + b"\n")
    reply = json.loads(daemon.makefile("rb").readline())
if "error" in reply:
    sys.exit(reply["error"]["message"])
print("{value} at {node}".format(**reply["result"]["summary"]["lowest_pressure"]))
