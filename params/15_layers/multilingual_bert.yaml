# Does multilingual BERT keep the syntax of English, German and Finnish in the same layers?
# Gives each layer's score beside its raw vectors and an untrained twin (700 MB to download).
settings:
  layers:
    encoders: [google-bert/bert-base-multilingual-cased]
    multilingual: google-bert/bert-base-multilingual-cased
    languages: [German, Finnish]
