"""The formats of labelling tools and public data sets."""
