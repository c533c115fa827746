# Does a map fitted to WordNet's and Wiktionary's definitions measure meaning in other text?
# Gives the benchmark and reverse-dictionary table, beside weighting, whitening and TF-IDF.
settings:
  meaning: {dictionaries: [wiktionary], benchmark: sts}
