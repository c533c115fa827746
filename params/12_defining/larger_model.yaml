# Does a model five times the size know more of the facts?
# Gives every table of notebook 12 for SmolLM2-1.7B, which downloads 3.4 GB.
settings:
  defining: {model: {model: HuggingFaceTB/SmolLM2-1.7B}}
