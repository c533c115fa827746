"""Stages from original sentences to the maps, and the treebanks that judge them."""
