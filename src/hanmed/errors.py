"""The one exception that hanmed raises for a problem its user can fix."""


class HanmedError(Exception):
    """One line giving the file or value, the cause and the fix. It never quotes a record's text."""
