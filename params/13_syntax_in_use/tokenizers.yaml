# Does `distil` serve byte-level and SentencePiece encoders, and one with no masked-word head?
# Gives the table of other encoders. The downloads come to 1.7 GB.
settings:
  in_use:
    encoders:
      - FacebookAI/roberta-base
      - FacebookAI/xlm-roberta-base
      - sentence-transformers/all-MiniLM-L6-v2
