"""Synthetic data whose true couplings are known."""
