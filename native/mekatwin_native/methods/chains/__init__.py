"""Shared code of the methods whose models read other labels: chains, trellises and dependency networks."""
