"""Tag columns in BIO, BIOES or BMES: a token and its tag a line, and a blank line between records."""

import re
from collections.abc import Iterable
from itertools import chain

from hanmed.core.document import Document, Entity, fields_of, flat_entities
from hanmed.core.errors import HanmedError
from hanmed.formats.order import Order
from hanmed.formats.request import Records, Request
from hanmed.formats.text import read_lines

# The token may itself be a space, and other columns may stand between it and the tag.
_LINE = re.compile(r"(\S+|\s?)[ \t](?:.*[ \t])?([BIMESO])(?:[-_](\S+))?\s*")
_TAG = r"(?:O|[BIMES](?:[-_]\S+)?)"
_IS_TAG = re.compile(_TAG).fullmatch
_NUMBERED = re.compile(r"^\d+\t(?=[^\x00-\x7f]+\t|[^\w\s]\t|\w\t\S+\s*$)")  # a token's place in its sentence
_PART_LAST = re.compile(r"(?<=[ \t])(?![BIMES][-_])(\S+)[-_]([BIMES])(?=\s*$)")
_SENTENCE = re.compile(rf"((?:\S+ +)*?\S+)(?: *\t *| +\|\|\| +| +)({_TAG}(?:\s{_TAG})+)")


def _part_first(line: str) -> str:
    """Some corpora write SITE-B for B-SITE."""
    return _PART_LAST.sub(r"\2-\1", line) if line.rstrip()[-2:-1] in ("-", "_") else line


def looks_like(first_line: str) -> bool:
    first_line = _part_first(first_line)
    return bool(_LINE.fullmatch(first_line) or _sentence(first_line))


def _alternate(words: list[str]) -> bool:
    """Whether they are a token and its tag, in turn."""
    return all(map(_IS_TAG, words[1::2])) and not all(map(_IS_TAG, words[2::2]))


def _sentence(line: str) -> list[tuple[str, str, str]] | None:
    """The rows of a line that has a whole sentence and then its tags: none if they do not pair up.

    None if it is a token's line, which may have a second tag too, as CoNLL-2003 has.
    """
    if len(words := line.split()) > 3 and not len(words) % 2 and _alternate(words):
        return [(token, tag[0], tag[2:]) for token, tag in zip(words[::2], words[1::2], strict=True)]
    if not (match := _SENTENCE.fullmatch(line.strip().replace("\x02", " "))):
        return None
    tokens, tags = match[1].split(), [(tag[0], tag[2:]) for tag in match[2].split()]
    if len(tokens) != len(tags) and len(tags) < 3:
        is_pair = len(tokens) == 1 and len(tokens[0]) == 2 and "\t" not in match[2] and "\t" in line
        if not is_pair:
            return None
    tokens = list(tokens[0]) if len(tokens) == 1 else tokens
    if len(tokens) == 2 and tokens[1].isascii() and not tokens[0].isascii():  # a word and its part of speech
        return None
    return (
        [(token, part, label) for token, (part, label) in zip(tokens, tags, strict=False)]
        if len(tokens) == len(tags)
        else []
    )


def read(request: Request) -> Records:
    """Tags without a label (B, M, E, S) are word boundaries, and give a document its `words`."""
    rows: list[tuple[str, str, str]] = []
    damaged, count = None, 0
    for number, line in enumerate(chain(read_lines(request.path), [""]), 1):
        line = "" if line.startswith("-DOCSTART-") else _part_first(_NUMBERED.sub("", line))
        sentence, cause = _sentence(line) if len(line) > 8 else None, None
        if sentence is not None:
            rows += sentence
            cause = None if sentence else "a sentence must have as many tags as tokens"
        elif is_token := bool(line.strip()):
            if match := _LINE.fullmatch(line):
                rows.append((match[1] or " ", match[2], match[3] or ""))
            else:
                cause = "expected a character and its tag, as in '肺 B-SITE'"
        if cause and not damaged:
            damaged = HanmedError(f"{request.path}, line {number}: {cause}.")
        if (sentence is not None or not is_token) and (rows or damaged):
            count += 1
            yield damaged or _document(rows, f"{request.name}:{count}")
            rows, damaged = [], None


def _document(rows: list[tuple[str, str, str]], id: str) -> Document:
    # The Weibo corpus writes each character's place in its word after it.
    if rows[0][0][1:] == "0" and all(token[1:].isdecimal() for token, _, _ in rows):
        rows = [(token[0], part, label) for token, part, label in rows]
    text = "".join(token for token, _, _ in rows)
    spans: list[tuple[int, int, str]] = []
    start, open_label = 0, None
    for token, part, label in rows:
        end = start + len(token)
        if part in "IME" and label == open_label:
            spans[-1] = spans[-1][0], end, label
        elif part != "O":
            spans.append((start, end, label))  # as in IOB1, a stray I opens an entity
        start, open_label = end, label if part in "BIM" else None
    entities = [Entity(s, e, label, text[s:e]) for s, e, label in spans if label]
    words = [(s, e) for s, e, label in spans if not label]
    return Document(text, id=id, entities=entities, fields=fields_of(entities), words=words or None, labelled=True)


def write(documents: Iterable[Document], order: Order) -> None:
    losses, with_ends = order.losses, order.format == "bioes"
    with order.path.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
        for document in documents:
            entities = flat_entities(document.entities)
            text = re.sub(r"[\s\0\ufeff]", " ", document.text)
            losses.add("entities inside longer ones were left out", len(document.entities) - len(entities))
            losses.add("records had their line breaks and tabs made spaces", text != document.text)
            losses.add("empty records were left out", not text)
            tags = ["O"] * len(text)
            for entity in entities:
                parts = ["B", *"I" * (entity.end - entity.start - 1)]
                if with_ends:
                    parts[-1] = "E" if len(parts) > 1 else "S"
                label = losses.without_spaces(entity.label)
                tags[entity.start : entity.end] = [f"{part}-{label}" for part in parts]
            stream.writelines(f"{character} {tag}\n" for character, tag in zip(text, tags, strict=True))
            stream.write("\n")
