# Does a map made from raw text keep the syntax of German, Spanish, Finnish and Chinese?
# Gives each language's gain, and each map's on the others, with multilingual BERT (700 MB).
settings:
  in_use:
    encoder: google-bert/bert-base-multilingual-cased
    languages: [German, Spanish, Finnish, Chinese]
