"""Distilling syntax from contextual word vectors (Ravfogel et al., 2020)."""
