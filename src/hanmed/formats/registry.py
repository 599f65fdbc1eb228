"""Every file format, each registered once: its names, its reader and its writer."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from hanmed import tasks
from hanmed.core.errors import needs_extra


@dataclass(frozen=True)
class Format:
    """A reader or writer is named as module:function, and imported when a file needs it: its library may be slow."""

    name: str
    suffixes: tuple[str, ...] = ()  # the first one also chooses it as an output
    reader: str = ""
    writer: str = ""
    library: str = ""  # one that the base install lacks
    is_folder: bool = False
    is_table: bool = False  # a row for each record, and a column for each label
    holds_summary: bool = False
    holds_labels: bool = True
    needs_offsets: bool = False
    lacks: tuple[str, ...] = ("words",)  # what it cannot keep, of: words, attributes, offsets, meta, id

    def load(self, function: str) -> Callable[..., Any]:
        module, _, name = function.partition(":")
        with needs_extra(self.name):
            loaded: Callable[..., Any] = getattr(import_module(f"hanmed.formats.{module}"), name)
        return loaded


_OF_TABLES = ("words", "attributes", "offsets")
_OF_TAGS = ("words", "attributes", "meta", "id")
_FORMATS = (
    Format(
        "xlsx",
        (".xlsx", ".xlsm", ".xls"),
        "tables.excel:read",
        "tables.workbook:write",
        is_table=True,
        holds_summary=True,
        lacks=_OF_TABLES,
    ),
    Format(
        "csv", (".csv",), "tables.delimited:read", "tables.delimited:write_results", is_table=True, lacks=_OF_TABLES
    ),
    Format(
        "tsv", (".tsv",), "tables.delimited:read", "tables.delimited:write_results", is_table=True, lacks=_OF_TABLES
    ),
    Format("jsonl", (".jsonl", ".ndjson"), "text_files:read", "records:write_file", lacks=()),
    Format("parquet", (".parquet",), "tables.parquet:read", "tables.parquet:write", library="pyarrow"),
    Format("html", (".html",), writer="page:write"),
    Format(
        "bio",
        (".bio", ".bmes", ".conll", ".iob"),
        "labelled.bio:read",
        "labelled.bio:write",
        needs_offsets=True,
        lacks=_OF_TAGS,
    ),
    Format("bioes", (".bioes",), "labelled.bio:read", "labelled.bio:write", needs_offsets=True, lacks=_OF_TAGS),
    Format(
        "label-studio",
        (".json",),
        "text_files:read",
        "labelled.label_studio:write",
        needs_offsets=True,
        lacks=("words", "attributes"),
    ),
    Format("doccano", writer="labelled.doccano:write", needs_offsets=True, lacks=("words", "attributes")),
    Format(
        "brat", writer="labelled.brat:write", is_folder=True, needs_offsets=True, lacks=("words", "attributes", "meta")
    ),
    Format("text", (".txt",), "text_files:read"),
    Format("word", (".docx",), "word:read", holds_labels=False),
    Format("pdf", (".pdf",), "pdf:read", holds_labels=False),
)
READABLE = {suffix: own for own in _FORMATS if own.reader for suffix in own.suffixes}
WRITABLE_SUFFIXES = {own.suffixes[0]: own for own in _FORMATS if own.writer and own.suffixes}


def readable_here() -> list[str]:
    """The suffixes that this install has the libraries for."""
    return [suffix for suffix, own in READABLE.items() if not own.library or find_spec(own.library)]


def writable() -> dict[str, Format]:
    """By name, with the exports that tasks bring."""
    exports = (name for task in tasks.every().values() for name in task.exports)
    folders = (Format(name, writer="tables.delimited:write_export", is_folder=True) for name in exports)
    return {own.name: own for own in (*_FORMATS, *folders) if own.writer}
