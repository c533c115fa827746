# Does a role VAE that is trained again edit as well as the shipped one?
# Gives the swap test for a new model, which is saved under `models/`.
settings:
  editing: {model: null}
