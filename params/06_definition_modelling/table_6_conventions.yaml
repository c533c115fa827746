# By which convention of perplexity do the VAEs beat the LSTM, and how loose is their bound?
# Gives Table 6 of Carvalho et al. under three conventions, with 1,000 draws in the bound.
settings:
  modelling: {corpora: [], samples: 1000}
