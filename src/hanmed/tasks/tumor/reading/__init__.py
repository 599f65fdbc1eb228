"""What a report states, and which tumours that makes."""
