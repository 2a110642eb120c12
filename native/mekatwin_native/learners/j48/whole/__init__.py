"""J48 on whole weights and known values, whose sums come out alike in any order."""
