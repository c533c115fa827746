# The first run: small but real results on two CPU cores, from the data in the package.
profile: quick
settings:
  data: {train_size: 16000, valid_size: 500, test_size: 3000, max_words: 24}
  vae: {latent_size: 32, hidden_size: 128, embedding_size: 96, role_size: 32, dropout: 0.1}
  training: {epochs: 2, learning_rate: 0.008, cooldown: 0.5, clip_norm: 20, validate_every: 100}
  scoring:
    protocol: {points: 500, votes: 500, resamples: 10, shuffles: 2}
  performance: {steps: 16, more_steps: 3, valid_size: 64}
