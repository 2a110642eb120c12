"""Finding the label columns of a table, and reading them as a matrix of 0 and 1."""
