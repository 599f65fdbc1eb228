"""Builds a model's vocabulary: which characters it knows, folds together and ignores."""

import unicodedata
from collections.abc import Iterable
from functools import cache

from opencc import OpenCC

from hanmed.core.view import RESERVED, Vocabulary

# Look-alikes that Unicode keeps apart.
_ALIKE = {"✕": "×", "╳": "×", "✖": "×", "｡": "。", "—": "-", "–": "-", "−": "-", "～": "~", "〜": "~"}
_SELECTORS = [*range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)]


@cache
def _folding() -> tuple[dict[str, str], str]:
    """Each variant with the character it is read as, and the characters that are not read."""
    everything = [chr(code) for code in range(0x10000) if not 0xD800 <= code < 0xE000]
    han = [character for character in everything if "\u3400" <= character <= "\u9fff"]
    simplified = dict(zip(han, OpenCC("t2s").convert("\n".join(han)).split("\n"), strict=True))
    dropped = [c for c in everything if unicodedata.category(c) == "Cf"] + [*map(chr, _SELECTORS), "\ufffd"]

    def fold(character: str) -> str:
        if character.isspace() or unicodedata.category(character) == "Cc":
            return " "
        plain = unicodedata.normalize("NFKC", _ALIKE.get(character, character)).lower()
        plain = simplified.get(plain, plain)
        if len(plain) != 1 or plain == character:  # one position per character, so ㎝ stays whole
            return character
        return fold(plain)

    return {c: folded for c in everything if (folded := fold(c)) != c}, "".join(dropped)


def build_vocabulary(texts: Iterable[str]) -> Vocabulary:
    folding, dropped = _folding()
    seen = {folding.get(character, character) for character in set().union(*texts)}
    usable = (c for c in seen - set(dropped + RESERVED) if unicodedata.category(c) != "Cs")
    characters = RESERVED + "".join(sorted(usable))
    known = set(characters)
    variants = {variant: folded for variant, folded in folding.items() if folded in known}
    return Vocabulary(
        characters=characters, variants="".join(variants), folded="".join(variants.values()), dropped=dropped
    )
