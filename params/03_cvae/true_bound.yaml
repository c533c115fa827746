# Does the decoder obey the roles better when the code is dear?
# Gives the table of requested lengths and usual roles at λ = 1.
settings:
  vae: {kl_weight: 1}
