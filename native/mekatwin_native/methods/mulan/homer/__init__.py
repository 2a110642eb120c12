"""HOMER, and the two ways in which it clusters labels."""
