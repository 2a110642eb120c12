"""Weka's logistic regression: its loss, and the optimiser whose path decides where it stops."""
