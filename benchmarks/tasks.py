"""The files of each bundled model, under the folder that docs/training.md describes."""

LABELLED = {
    "tcm": ["tcm/train", "tcm/headed-train.json", "tcm/headed-train.bio"],
    "tumor": ["tumor/train.xlsx"],
    "clinical": ["clinical/train-part1.txt", "clinical/train-part2.txt"],
}
# The first of each is its headline test.
TESTS = {
    "tcm": ["tcm/test", "tcm/headed-test.jsonl"],
    "tumor": ["tumor/test.xlsx"],
    "clinical": ["clinical/test.jsonl"],
}
