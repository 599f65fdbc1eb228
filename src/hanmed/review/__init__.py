"""Batches of records that a person checks and corrects, kept in SQLite."""
