"""JSON answers, spelt as the command spells them."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from starlette.responses import JSONResponse

from hanmed.formats.values import encoded
from hanmed.review.messages import said


class Failure(BaseModel):
    error: str


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return content if isinstance(content, bytes) else encoded(content)


def failure(path: str, status: int, cause: str, headers: Mapping[str, str] | None = None) -> Json:
    """The page also gets the cause as it should say it."""
    return Json({"error": cause} | ({"said": said(cause)} if path.startswith("/review/") else {}), status, headers)
