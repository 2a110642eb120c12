"""Weka's linear classifier by stochastic gradient descent."""
