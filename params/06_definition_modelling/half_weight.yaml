# Is there a KL weight at which a VAE both uses its code and has the LSTM's perplexity?
# Gives each convention of perplexity at a weight of one half.
settings:
  modelling: {model: {kl_weight: 0.5}}
