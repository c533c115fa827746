# Does a model trained on WordNet give other dictionaries' words back?
# Gives the table of definitions given back, by corpus. It needs Wiktionary, Wikipedia and spaCy's model.
settings:
  editing: {corpora: [wiktionary, wikipedia]}
