"""Weka's support vector machine."""
