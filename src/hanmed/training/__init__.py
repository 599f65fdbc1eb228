"""Labelled documents to a model folder. This half needs the `train` extra."""
