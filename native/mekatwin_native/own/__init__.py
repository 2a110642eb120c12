"""mekatwin's own methods, which have no Java twin."""
