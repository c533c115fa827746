# What do the models write for five words that they never saw defined?
# Gives Table 5 of Carvalho et al., sampled as there.
settings:
  data: {corpus: wordnet}
  modelling: {corpora: []}
