# What is the pretrained language model worth?
# Gives every table for word models that start from their vectors alone.
settings:
  modelling: {corpora: [], pretraining: {source: null}}
