"""Choosing a method for a user's own data, within a budget of time."""
