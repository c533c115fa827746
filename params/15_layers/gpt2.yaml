# In which layers does GPT-2, which reads left to right, keep syntax?
# Gives each layer's score beside its raw vectors and an untrained twin (550 MB to download).
settings:
  layers:
    encoders: [openai-community/gpt2]
    languages: []
