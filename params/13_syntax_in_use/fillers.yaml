# Does it matter where the variants' new words come from?
# Gives each language's gain with words drawn by lot, and with a masked language model's (700 MB).
settings:
  in_use:
    fillers: [random, google-bert/bert-base-multilingual-cased]
