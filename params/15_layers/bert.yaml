# In which layers does BERT keep syntax?
# Gives each layer's score beside its raw vectors and an untrained twin (440 MB to download).
settings:
  layers:
    encoders: [google-bert/bert-base-uncased]
    languages: []
