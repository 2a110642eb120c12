"""The twins of MEKA's methods."""
