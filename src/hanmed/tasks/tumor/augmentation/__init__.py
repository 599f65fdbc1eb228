"""Training data for the tumour task, beyond its labelled records."""
