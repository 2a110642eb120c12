"""Weka's nearest neighbours: distances, the choice among them, and the neighbours' vote."""
