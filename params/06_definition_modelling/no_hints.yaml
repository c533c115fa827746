# How much of Flan-T5's score is owed to the nearest training definition in its prompt?
# Gives the scores without sampling, with no hint.
settings:
  modelling:
    corpora: []
    flan: {model: {hints: 0}}
