"""Readers of corpora and users' files, and splits."""
