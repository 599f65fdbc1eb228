"""What the words around an entity say about it: denial, doubt, relatives and roles."""
