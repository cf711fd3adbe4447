"""Monte Carlo sampling of Potts models, and tests of their samples against data."""
