"""Starts a kit as its user would: python kit/check.py ARCHIVE, or the unpacked FOLDER on Windows."""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

IS_WINDOWS = os.name == "nt"
if IS_WINDOWS:
    import psutil


def check(launcher: Path, home: str) -> None:
    # A browser that only notes the address, and none of this machine's pip settings.
    if IS_WINDOWS:
        environment = os.environ | {"LOCALAPPDATA": home, "BROWSER": "cmd /c echo %s"}
    else:
        environment = {"HOME": home, "PATH": os.defpath, "BROWSER": "echo"}
    options = {"env": environment | {"PYTHON": sys.executable}, "stdin": subprocess.PIPE}
    with subprocess.Popen([launcher], stdout=subprocess.PIPE, **options) as server:
        try:
            address = next(line.strip().decode() for line in server.stdout if line.startswith(b"http"))
            body = json.dumps({"model": "tumor", "texts": ["胃窦癌，肝转移。"]}).encode()
            request = urllib.request.Request(f"{address}extract", body, {"Content-Type": "application/json"})
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert json.load(direct.open(request))["documents"][0]["fields"]["METASTATIC_SITE"] == ["肝"]
            assert b"hanmed" in direct.open(address).read()
        finally:
            if IS_WINDOWS:  # the launcher's child would outlive it
                for child in psutil.Process(server.pid).children(recursive=True):
                    child.kill()
            server.terminate()
    failed = subprocess.run([launcher, "extract", "tumor", "absent.txt"], capture_output=True, **options)
    assert failed.returncode == 1 and b"no such file" in failed.stderr


with tempfile.TemporaryDirectory(suffix=" 医院", ignore_cleanup_errors=True) as home:
    if IS_WINDOWS:
        check(Path(sys.argv[1], "start.bat"), home)
    else:
        subprocess.run(["tar", "-xzf", sys.argv[1], "-C", home], check=True)
        check(Path(home, "hanmed-linux", "start.sh"), home)
print("The kit installs, opens the page and extracts.")
