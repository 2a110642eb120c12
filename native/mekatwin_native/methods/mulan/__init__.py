"""The twins of Mulan's methods."""
