# The published settings, for a GPU or a cluster.
profile: paper
settings:
  data: {max_words: 256}
  vae:
    latent_size: 128
    hidden_size: 512
    embedding_size: 512
    role_size: 512
    bidirectional: true
    kl_weight: 0.1
    dropout: 0.2
    softmax: full
  training: {epochs: 20, batch_size: 64}
  editing:
    training: {epochs: 10, learning_rate: 0.005, cooldown: 0.6, clip_norm: 20}
    corpora: [wiktionary, wikipedia]
  modelling:
    corpora: [wordnet, wiktionary, wikipedia]
    test_words: 10000
    vectors: google_news
    training: {epochs: 10}
    pretraining: {source: wikitext_103, training: {epochs: 1}}
    flan: {training: {epochs: 3, batch_size: 32, learning_rate: 0.0003, cooldown: 0.5}}
  sweep:
    corpora: [wordnet, wiktionary, wikipedia]
    latent_sizes: [4, 5, 7, 128]
    more_seeds: [1, 2]
    changes: {data: {test_size: 10000}}
    changes_by_corpus:
      wikipedia: {training: {batch_size: 32}}
  cluster: {threads: 4, gpus: 1, memory_gb: 32}
  survey: {corpora: [wordnet, wiktionary, wikipedia]}
  performance: {label_rows: 5000}
  syntax:
    seeds: {source: wikipedia, count: 150000, tag_filter: true}
    generation: {variants: 5, candidates: 25, mode: published}
    triplets: {size: 75, unit: pairs, negatives: hardest, start: random}
  parsing:
    parser: {layers: 3, hidden_size: 400}
  scoring: {reading: pattern}
