"""How tables, numbers, names and figures are written and drawn, whatever they show."""
