"""J48 on missing values or fractional weights, where sums must follow Weka's order to its last bits."""
