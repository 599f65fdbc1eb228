"""From all of a patient's cards to her rows."""
