"""Mutual information and correlation of pairs of loci."""
