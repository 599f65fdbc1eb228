"""Unpacks the Linux kit and starts it as its user would: python kit/check.py ARCHIVE"""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

with tempfile.TemporaryDirectory(suffix=" 医院") as home:
    subprocess.run(["tar", "-xzf", sys.argv[1], "-C", home], check=True)
    # A browser that only notes the address, and none of this machine's pip settings.
    environment = {"HOME": home, "PATH": os.defpath, "PYTHON": sys.executable, "BROWSER": "echo"}
    launcher = Path(home, "hanmed-linux", "start.sh")
    with subprocess.Popen([launcher], env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.strip() for line in server.stdout if line.startswith("http"))
            body = json.dumps({"model": "tumor", "texts": ["胃窦癌，肝转移。"]}).encode()
            request = urllib.request.Request(f"{address}extract", body, {"Content-Type": "application/json"})
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert json.load(direct.open(request))["documents"][0]["fields"]["METASTATIC_SITE"] == ["肝"]
            assert b"hanmed" in direct.open(address).read()
        finally:
            server.terminate()
print("The kit installs, opens the page and extracts.")
