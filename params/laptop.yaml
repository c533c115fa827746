# The committed results: narrower layers and fewer epochs than published, for two CPU cores.
profile: laptop
settings:
  data: {valid_size: 1000}
  vae: {hidden_size: 192, embedding_size: 128, bidirectional: false, summary: pooled, kl_warmup: 0.4}
  training: {epochs: 3, learning_rate: 0.005, cooldown: 0.5, clip_norm: 20, validate_every: 400}
  survey: {corpora: [wordnet, wiktionary, wikipedia], reference: true}
  syntax:
    seeds: {count: 4000, longest: 20, lexicon_size: 20000}
    generation: {model: distilbert/distilbert-base-uncased, variants: 3, mode: fast}
    shift: 24
    function_weight: 0.4
    fewer_seeds: [250, 1000]
    triplets:
      start: lda
      dropout: 0.5
      draws: 8
      training: {epochs: 4, batch_size: 500, learning_rate: 0.00015, cooldown: 0.5, patience: 2}
  parsing:
    min_epochs: 15
    learning_rates: [0.002, 0.006]
    input_dropouts: [0.15, 0.6]
    parser: {layers: 1, hidden_size: 96, arc_size: 96, label_size: 24, steps: 300}
  performance: {steps: 30, valid_size: 128, label_rows: 1000, rewrite_seeds: 150}
