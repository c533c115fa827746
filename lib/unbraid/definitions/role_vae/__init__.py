"""The role VAE: a block of the code for each factor, so that one can be edited alone."""
