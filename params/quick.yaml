# The first run takes about 9 minutes on two CPU cores, and downloads 1.7 GB of models once.
profile: quick
settings:
  # The definitions and the three published VAEs: notebooks 01 to 05. Change these first.
  data: {train_size: 16000, valid_size: 300, test_size: 2000, max_words: 14, glossary: null}
  vae:
    latent_size: 32
    hidden_size: 128
    embedding_size: 96
    role_size: 32
    bidirectional: false
    summary: pooled
    kl_warmup: 0.6
    dropout: 0.1
  training: {epochs: 2, learning_rate: 0.008, cooldown: 0.5, clip_norm: 20, validate_every: 125}
  scoring:
    protocol: {points: 500, votes: 500, resamples: 10, shuffles: 2}
  sweep: {models: [vae, dsr_vae, cvae], encoders: [sentence-transformers/all-MiniLM-L6-v2], audited: 1000}
  latent: {pairs: 30, projected: 600, projections: [t-SNE]}

  # Definition modelling: notebooks 06 and 12.
  modelling:
    train_size: 6000
    valid_words: 16
    test_words: 48
    samples: 10
    model: {hidden_size: 96, embedding_size: 96, latent_size: 16, role_size: 16, dropout: 0.2}
    training: {epochs: 2, learning_rate: 0.008, cooldown: 0.5, clip_norm: 20}
    pretraining: {source: examples, sentences: 2000, training: {epochs: 1, learning_rate: 0.008}}
    flan:
      train_size: 96
      model: {hints: 1, train_encoder: false, dropout: 0}
      training: {epochs: 1, batch_size: 8, learning_rate: 0.0005, cooldown: 0.5, clip_norm: 50}
  defining: {model: {entries: 4}, test_words: 12, greedy_words: 4, shaped_words: 0, ambiguous_words: 2, judge: distilbert/distilbert-base-uncased}

  # Syntax: notebooks 07 to 09, 13 and 15.
  syntax:
    seeds: {source: examples, count: 300, longest: 14}
    generation: {model: distilbert/distilbert-base-uncased, variants: 2, mode: fast}
    encoding: {model: distilbert/distilbert-base-uncased, layers: [4]}
    treebank: {source: examples, test_size: 200}
    shift: 24
    function_weight: 0.4
    valid_share: 0.1
    reparse: 0
    projected: 500
    fewer_seeds: [100]
    triplets:
      start: lda
      dropout: 0.5
      draws: 12
      training: {epochs: 4, learning_rate: 0.0003, cooldown: 0.5, patience: 2}
  parsing:
    train_sizes: [50, 100]
    subsets: 2
    learning_rates: [0.005]
    input_dropouts: [0.3]
    parser: {layers: 1, hidden_size: 48, arc_size: 48, label_size: 16, steps: 90}
  in_use: {encoder: distilbert/distilbert-base-uncased, sentences: 100, queries: 100, draws: 5}
  layers: {encoders: [distilbert/distilbert-base-uncased], sentences: 300, similarity: null}

  # Meaning: notebook 14.
  meaning:
    dictionaries: [synonyms]
    count: 1000
    held_out: 150
    benchmark: null
    sizes: [75, 150]
    encoding: {model: distilbert/distilbert-base-uncased, layers: [4]}
    triplets: {size: 150}

  # The role VAE: notebook 10.
  role_vae: {slot_size: 12, embedding_size: 64, learned_size: 16, tagger_size: 48, tagger_layers: 1, hidden_size: 64}
  editing:
    training: {epochs: 2, learning_rate: 0.01, cooldown: 0.6, clip_norm: 20}
    pairs: 24
    samples: 8
    rewrites: 0
    judge: HuggingFaceTB/SmolLM2-360M

  # The extent VAE: notebook 11.
  steering:
    label_sizes: []
    train_size: 4000
    model: {latent_size: 64, vocabulary_size: 3000, embedding_size: 64, learned_size: 16, tagger_size: 48, tagger_layers: 1, hidden_size: 64}
    tagging: {epochs: 2, learning_rate: 0.01, cooldown: 0.6, clip_norm: 20}
    training: {epochs: 2, learning_rate: 0.01, cooldown: 0.6, clip_norm: 20}
    edits: 0

  # What a job may use.
  cluster: {side_by_side: true}
