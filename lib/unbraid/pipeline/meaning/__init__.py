"""Stages from two dictionaries to the meaning map, and what each space keeps."""
