"""What the words around an entity say about it: whether it is denied, and its role in an insert."""
