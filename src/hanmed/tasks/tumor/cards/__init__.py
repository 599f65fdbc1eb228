"""From a report's entities to its cards, its status and its reasons for review."""
