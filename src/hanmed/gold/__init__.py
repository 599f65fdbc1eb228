"""Labelled data on its way to training: alignment, splits and checks. This needs no extra."""
