#!/usr/bin/env bash
# Runs the Windows kit, and the file, command and HTTP tests, under Wine: kit/wine.sh KIT.zip FOLDER
# It needs micromamba, and Debian's wine, wine64, binutils-mingw-w64-x86-64 and locales. FOLDER is kept between runs.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
kit=$(realpath "$1")
mkdir -p "$2" && cd "$2"
export WINEPREFIX=$PWD/prefix WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml=" LOCPATH=$PWD/locales
export WINEPATH="Z:$PWD/python;Z:$PWD/python/Library/bin" PYTHON="Z:$PWD/python/python.exe"
trap 'wineserver -k || true' EXIT

# Python under Wine needs pipes for all three streams.
windows() { true | wine "$@" 2>&1 | cat; }

if [ ! -e ready ]; then
  # Python 3.12 calls a function that Wine 8 lacks.
  micromamba create -y -q -p "$PWD/python" --platform win-64 -c conda-forge python=3.11 pip >/dev/null
  mkdir -p locales
  for name in zh_CN en_US; do localedef -i $name -f UTF-8 "$PWD/locales/$name.UTF-8"; done
  windows winecfg -v win10
  # Wheels written in Rust need this library, which Wine 8 lacks too.
  printf 'EXPORTS\nProcessPrng=advapi32.SystemFunction036\n' >prng.def
  x86_64-w64-mingw32-ld --shared --entry 0 prng.def -o prefix/drive_c/windows/system32/bcryptprimitives.dll
  python3 -m pip install -q --target tools --platform win_amd64 --python-version 3.11 --only-binary=:all: \
    colorama httpx hypothesis openpyxl psutil pytest reportlab xlwt
  touch ready
fi

rm -rf "医院 甲" && python3 -m zipfile -e "$kit" "医院 甲"
home="$PWD/医院 甲/hanmed-windows"
# Wine takes its code page from the locale: GBK, and then Western.
export LC_ALL=zh_CN.UTF-8
PYTHONPATH="Z:$PWD/tools" windows "$PYTHON" "Z:$root/kit/check.py" "Z:$home"

export PYTHONPATH="Z:$home/installed-3.11;Z:$PWD/tools"
tests() {
  wineserver -k || true
  wineserver -w
  (cd "$root/tests" && windows "$PYTHON" -m pytest -q -p no:cacheprovider --basetemp "C:/临时 目录" "$@")
}
tests test_{command,documents,excel,folders,http,kept_workbooks,labelled,layouts,output,reading,review,tables,unread,workers}.py
export LC_ALL=en_US.UTF-8
tests test_{command,folders,output}.py
