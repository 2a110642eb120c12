"""Predictive clustering trees."""
