"""Figures, tables and HTML views. Nothing here computes a result."""
