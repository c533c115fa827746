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
  survey: {corpora: [wordnet, wiktionary, wikipedia]}
  performance: {label_rows: 5000}
  syntax:
    seeds: {source: wikipedia, count: 150000, tag_filter: true}
    generation: {variants: 5, candidates: 25, mode: published}
    triplets: {size: 75, unit: pairs, negatives: hardest, start: random}
  parsing:
    parser: {layers: 3, hidden_size: 400}
  scoring: {reading: pattern}
