# Does either VAE beat the LSTM when both are trained on the true bound?
# Gives every table with a KL weight of 1 and a learned prior, for the label-fed VAE too.
settings:
  modelling: {model: {kl_weight: 1, prior: word}}
