"""Traits as functions of the genome: P(t | x)."""
