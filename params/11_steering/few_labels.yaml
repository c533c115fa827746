# How many labelled definitions does a disentangled, obedient code need?
# Gives the scores against the number of labels.
settings:
  steering: {label_sizes: [100, 1000]}
