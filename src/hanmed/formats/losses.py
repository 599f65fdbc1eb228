"""What an output format could not keep."""

import re
import sys
from collections import Counter


class Losses(Counter[str]):
    def add(self, what: str, count: int) -> None:
        if count:
            self[what] += count

    def without_spaces(self, label: str) -> str:
        self.add(
            "entities had the spaces in their label made underscores", label != (plain := re.sub(r"\s", "_", label))
        )
        return plain

    def report(self) -> None:
        for what, count in self.items():
            print(f"Note: {count:,} {what}.", file=sys.stderr)
