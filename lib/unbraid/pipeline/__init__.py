"""Profiles, the stages that notebooks ask for, and running the notebooks."""
