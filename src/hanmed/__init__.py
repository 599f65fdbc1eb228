"""Structured data from Chinese medical text."""

import os

# ONNX Runtime's official builds upload usage events unless this is set before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from hanmed import frames
from hanmed.core.document import Document, Entity
from hanmed.core.errors import HanmedError
from hanmed.extraction.model import Model, load
from hanmed.version import __version__

__all__ = ["Document", "Entity", "HanmedError", "Model", "__version__", "frames", "load"]
