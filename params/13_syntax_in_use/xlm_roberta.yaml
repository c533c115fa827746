# Does `distil` serve an encoder that cuts words by SentencePiece?
# Gives each language's gain with XLM-RoBERTa (1.1 GB).
settings:
  in_use:
    encoder: FacebookAI/xlm-roberta-base
