# Do Wikipedia's first sentences, as a third dictionary, give a better meaning map?
# Gives the benchmark and reverse-dictionary table, on the same held-out words.
settings:
  meaning: {dictionaries: [wiktionary, wikipedia], benchmark: sts}
