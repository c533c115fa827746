# What does it cost Flan-T5 to mark the roles as it writes?
# Gives the scores without sampling, for a Flan-T5 that writes words alone.
settings:
  modelling:
    corpora: []
    flan: {model: {roles: false}}
