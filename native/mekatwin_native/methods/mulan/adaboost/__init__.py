"""AdaBoost.MH, and its stumps."""
