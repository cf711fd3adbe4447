"""Pseudolikelihood maximisation."""
