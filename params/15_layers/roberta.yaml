# In which layers does RoBERTa keep syntax?
# Gives each layer's score beside its raw vectors and an untrained twin (500 MB to download).
settings:
  layers:
    encoders: [FacebookAI/roberta-base]
    languages: []
