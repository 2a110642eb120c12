"""RF-PCT: a random forest of predictive clustering trees."""
