"""Builds an offline kit, on a machine that can reach PyPI: python kit/build.py windows|linux OUTPUT PYTHON...

It needs uv, which can resolve dependencies for another system than its own. pip cannot.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
# uv's name for each system, the wheel tags that it can load, and its launcher.
SYSTEMS = {
    "windows": ("x86_64-pc-windows-msvc", ["win_amd64"], "start.bat"),
    "linux": (
        "x86_64-manylinux_2_28",
        ["manylinux2014_x86_64", *(f"manylinux_2_{glibc}_x86_64" for glibc in range(17, 29))],
        "start.sh",
    ),
}


def run(module: str, *arguments: object) -> None:
    subprocess.run([sys.executable, "-m", module, *map(str, arguments), "--quiet"], check=True)


def build(system: str, output: Path, versions: list[str]) -> str:
    target, tags, launcher = SYSTEMS[system]
    with tempfile.TemporaryDirectory() as scratch:
        kit = Path(scratch, f"hanmed-{system}")
        wheels = kit / "wheels"
        run("pip", "wheel", HERE.parent, "--no-deps", "--wheel-dir", wheels)
        run("pip", "download", "pip", "--dest", wheels)
        for version in versions:
            pins = kit / f"python-{version}.txt"
            options = ["--python-version", version, "--only-binary", ":all:"]
            extras = ["--extra", "serve", "--extra", "parquet", "--no-header", "--no-annotate"]
            run(
                "uv",
                "pip",
                "compile",
                HERE.parent / "pyproject.toml",
                *options,
                *extras,
                "--python-platform",
                target,
                "-o",
                pins,
            )
            run(
                "pip",
                "download",
                "-r",
                pins,
                "--no-deps",
                *options,
                *(f"--platform={tag}" for tag in tags),
                "--dest",
                wheels,
            )
        for file in (HERE / launcher, HERE / "launch.py", HERE / "README.txt", HERE.parent / "LICENSE"):
            shutil.copy(file, kit)
        return shutil.make_archive(str(output / kit.name), "zip" if system == "windows" else "gztar", scratch, kit.name)


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[1] not in SYSTEMS:
        sys.exit(__doc__)
    print("Wrote", build(sys.argv[1], Path(sys.argv[2]), sys.argv[3:]))
