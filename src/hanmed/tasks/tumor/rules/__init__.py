"""The rules that a recipe can name, which correct the tagger's entities."""
