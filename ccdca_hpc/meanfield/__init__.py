"""Couplings in closed form, from the frequencies alone."""
