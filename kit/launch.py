"""Installs hanmed from the wheels beside this file, the first time, and runs it. By default that opens the page."""

import os
import subprocess
import sys
from pathlib import Path

KIT = Path(__file__).resolve().parent
VERSION = "{}.{}".format(*sys.version_info)


def install(library: Path) -> None:
    """Into a plain folder: that needs no rights, and neither pip nor venv on this machine."""
    pins = KIT / f"python-{VERSION}.txt"
    if not pins.exists() or sys.maxsize < 1 << 32:
        versions = ", ".join(path.stem.partition("-")[2] for path in sorted(KIT.glob("python-*.txt")))
        sys.exit(f"需要 64 位的 Python {versions}。This kit needs 64-bit Python {versions}, and this is {sys.version}.")
    print("正在安装，只需一次。Installing, this once.", flush=True)
    wheels, draft = KIT / "wheels", library.with_name(library.name + "-unfinished")
    pip = [sys.executable, "-I", str(next(wheels.glob("pip-*.whl")) / "pip"), "--isolated", "install", "--quiet"]
    options = ["--no-index", "--no-deps", "--upgrade", "--find-links", wheels.as_uri(), "--target", str(draft)]
    quiet = ["--disable-pip-version-check", "--root-user-action=ignore", "--no-cache-dir"]
    if subprocess.call(
        [*pip, *options, *quiet, "-r", str(pins), "hanmed"], env=os.environ | {"PIP_CONFIG_FILE": os.devnull}
    ):
        sys.exit("安装失败。The installation failed. Unpack the whole kit into a folder that you can write to.")
    draft.rename(library)


if __name__ == "__main__":
    library = KIT / f"installed-{VERSION}"
    if not library.exists():
        install(library)
    sys.path.insert(0, str(library))
    sys.argv[1:] = sys.argv[1:] or ["serve", "--open"]
    from hanmed.cli import main

    main()
