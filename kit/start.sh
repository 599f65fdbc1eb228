#!/bin/sh
# -I and -S keep this machine's own Python packages out.
exec "${PYTHON:-python3}" -I -S "$(dirname "$0")/launch.py" "$@"
