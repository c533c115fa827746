"""Runs notebooks: what to run, and the sweep that comes first."""
