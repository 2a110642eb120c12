"""Reading a file or a data frame into a table of typed columns, and writing ARFF."""
