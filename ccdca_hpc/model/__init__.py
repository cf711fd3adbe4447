"""Genotypes, loci, weights and the Potts model."""
