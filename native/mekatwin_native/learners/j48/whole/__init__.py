"""J48 on integer weights without missing values, where sums are exact in any order."""
