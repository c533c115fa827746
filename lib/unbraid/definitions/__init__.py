"""Definitions: their roles, their generative factors and the VAEs trained on them."""
