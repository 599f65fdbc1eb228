"""What is particular to tumour reports: sizes, anatomy, cue words and record-level rules."""
