"""The Java originals behind fit and predict_proba."""
