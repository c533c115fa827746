# The committed results: narrower layers and fewer epochs than published, for two CPU cores.
# With the committed cells and an empty store, the notebooks take about five hours of one core, and 6 GB of memory.
profile: laptop
settings:
  # The definitions and the three published VAEs: notebooks 01 to 05. Change these first.
  data: {valid_size: 1000}
  vae: {hidden_size: 192, embedding_size: 128, bidirectional: false, summary: pooled, kl_warmup: 0.4}
  training: {epochs: 3, learning_rate: 0.005, cooldown: 0.5, clip_norm: 20, validate_every: 400}
  sweep:
    models: [vae, dsr_vae, cvae]
    latent_sizes: [4, 5, 7, 128]
    more_corpora: [wiktionary, wikipedia]
    encoders: [sentence-transformers/all-MiniLM-L6-v2, distilbert/distilbert-base-uncased]
    changes:
      data: {train_size: 20000, valid_size: 300, test_size: 3000}
      vae: {hidden_size: 96, embedding_size: 64, role_size: 32}
      training: {learning_rate: 0.008, validate_every: null}
      role_vae: {slot_size: 8, coverage: 0.9, embedding_size: 64, learned_size: 16, tagger_size: 64, tagger_layers: 1, hidden_size: 64}
      editing: {train_words: 64, training: {epochs: 3, validate_every: null}}
      scoring: {protocol: {points: 500, votes: 500, resamples: 10, shuffles: 2}}
    # The published width and batch, on the narrow models' definitions: a quarter of WordNet's. On so few, validation
    # is best well before the published 20 epochs and then worsens. The best weights are kept, so `patience` saves the rest.
    wide:
      data: {train_size: 20000, valid_size: 300, test_size: 3000}
      vae: {hidden_size: 512, embedding_size: 512, bidirectional: true, summary: last, kl_warmup: 0, dropout: 0.2}
      training: {epochs: 20, patience: 2, batch_size: 64, learning_rate: 0.001, cooldown: 0, clip_norm: null, validate_every: null}
      scoring: {protocol: {points: 500, votes: 500, resamples: 10, shuffles: 2}}
    wide_seeds: 3
    separate: true
    changes_by_corpus:
      # The verdicts rest on this corpus, so its models get the published twenty epochs.
      wordnet: {training: {epochs: 20}}
      # These shares leave 20,000 of its 21,237 different definitions to train on.
      wikipedia: {data: {valid_share: 0.004, test_share: 0.048}}
  survey: {corpora: [wordnet, wiktionary, wikipedia], reference: true}
  latent: {projected: 3000}

  # Definition modelling: notebooks 06 and 12.
  modelling:
    corpora: [wiktionary, wikipedia]
    train_size: 60000
    other_train_size: 15000
    valid_words: 200
    test_words: 1000
    samples: 50
    model: {hidden_size: 192, embedding_size: 128, latent_size: 32, role_size: 32, dropout: 0.2}
    training: {epochs: 3, learning_rate: 0.005, cooldown: 0.5, clip_norm: 20}
    pretraining: {source: wikipedia_articles, sentences: 30000, training: {epochs: 1, learning_rate: 0.005}}
    flan:
      train_size: 14000
      test_words: 250
      model: {hints: 1, dropout: 0}
      training: {epochs: 1, batch_size: 16, learning_rate: 0.0006, cooldown: 0.6, clip_norm: 50}
  defining: {test_words: 240, greedy_words: 60, shaped_words: 4}

  # Syntax: notebooks 07 to 09.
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
      training: {epochs: 4, learning_rate: 0.00015, cooldown: 0.5, patience: 2}
  parsing:
    our_maps: []
    test_sample: 1000
    min_epochs: 12
    learning_rates: [0.002, 0.004]
    input_dropouts: [0.3]
    parser: {steps: 280}

  # Syntax as a tool: notebooks 13 and 15.
  in_use:
    languages: [German, Spanish, Finnish, Chinese]
  layers:
    encoders: [google-bert/bert-base-uncased, FacebookAI/roberta-base, openai-community/gpt2]
    languages: [German, Finnish]
    other_sentences: 400
    pairs: 600

  # The role VAE: notebook 10.
  editing:
    # The shipped model is what these settings train. With other data, seed or training, the run trains its own.
    model: role_vae
    training: {epochs: 4, learning_rate: 0.006, cooldown: 0.6, clip_norm: 20, validate_every: 400}
    rivals: [dsr_vae, cvae]
    rewrites: 12

  # The extent VAE: notebook 11.
  steering:
    model: {hidden_size: 160, learned_size: 24, dropout: 0.1}
    tagging: {epochs: 3, learning_rate: 0.006, cooldown: 0.6, clip_norm: 20}
    training: {epochs: 3, learning_rate: 0.006, cooldown: 0.6, clip_norm: 20}
    edits: 100
