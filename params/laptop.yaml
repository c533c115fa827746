# The committed results: narrower layers and fewer epochs than published, for two CPU cores.
profile: laptop
settings:
  data: {valid_size: 1000}
  vae: {hidden_size: 192, embedding_size: 128, bidirectional: false}
  training: {epochs: 3, learning_rate: 0.005, cooldown: 0.5, clip_norm: 20, validate_every: 400}
  performance: {steps: 40, valid_size: 128}
