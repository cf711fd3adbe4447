"""Contacts in protein and RNA families."""
