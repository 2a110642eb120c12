"""Weka's ensembles of one target, over any learner."""
