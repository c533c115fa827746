# Do the VAEs define words better than an LSTM, on all three corpora?
# Gives Table 6 of Carvalho et al. It needs Wiktionary, Wikipedia and spaCy's model.
settings:
  modelling: {corpora: [wordnet, wiktionary, wikipedia]}
