"""JSON answers, spelt as the command spells them."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from starlette.responses import JSONResponse

from hanmed.formats.values import encoded


class Failure(BaseModel):
    error: str


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return content if isinstance(content, bytes) else encoded(content)


def failure(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Json:
    return Json({"error": cause}, status, headers)
