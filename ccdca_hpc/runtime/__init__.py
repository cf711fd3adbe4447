"""Runs numbered tasks on ranks and threads, and keeps their results. The only importer of mpi4py."""
