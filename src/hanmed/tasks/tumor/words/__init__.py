"""What the words for sites, kinds and values mean."""
