"""Experiments built on training: comparing recipes, and adapting an encoder to unlabelled text."""
