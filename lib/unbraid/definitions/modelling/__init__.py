"""Definition modelling: from a word to its definition."""
