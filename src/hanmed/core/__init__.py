"""The types that everything shares, and the view through which a text is read. It imports nothing else of ours."""
