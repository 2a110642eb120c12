"""Weka's RandomTree and REPTree, which share their search for a test, and DecisionStump."""
