"""Weka's naive Bayes: estimating each column's distribution in each class, and multiplying them."""
