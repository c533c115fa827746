# The published settings, for a GPU or a cluster. Most are the defaults: see `unbraid settings`.
profile: paper
settings:
  # The definitions and the three published VAEs: notebooks 01 to 05.
  data: {max_words: 256}
  vae: {role_size: 512, softmax: full}
  scoring: {reading: pattern}
  sweep:
    corpora: [wordnet, wiktionary, wikipedia]
    latent_sizes: [4, 5, 7, 128]
    more_seeds: [1, 2, 3, 4]
    changes: {data: {test_size: 10000}}
    changes_by_corpus:
      wikipedia: {training: {batch_size: 32}}
  survey: {corpora: [wordnet, wiktionary, wikipedia]}

  # Definition modelling: notebook 06.
  modelling:
    corpora: [wordnet, wiktionary, wikipedia]
    test_words: 10000
    vectors: google_news
    training: {epochs: 10}
    pretraining: {training: {epochs: 1}}
    flan: {training: {epochs: 3, batch_size: 32, learning_rate: 0.0003, cooldown: 0.5}}

  # Syntax as a tool: notebooks 13 and 15.
  in_use: {languages: [German, Spanish, Finnish, Chinese]}
  layers:
    encoders: [google-bert/bert-base-uncased, FacebookAI/roberta-base, openai-community/gpt2]
    languages: [German, Finnish]

  # The role VAE: notebook 10.
  editing:
    training: {epochs: 10, learning_rate: 0.005, cooldown: 0.6, clip_norm: 20}
    corpora: [wiktionary, wikipedia]

  # The extent VAE: notebook 11.
  steering:
    tagging: {epochs: 6, learning_rate: 0.005, cooldown: 0.6, clip_norm: 20}
    training: {learning_rate: 0.003, cooldown: 0.6, clip_norm: 20}

  # What a job may use.
  cluster: {threads: 4, gpus: 1, memory_gb: 32}
