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
  scoring: {reading: pattern}
