# Do the narrow models' answers hold at the published width, batch and twenty epochs?
# Gives Table 4 for three such models. `laptop` has them on a quarter of WordNet;
# `--set sweep.wide.data.train_size=null` gives them all of it, which takes hours without native bfloat16.
settings:
  sweep:
    models: [vae, dsr_vae, cvae]
    wide:
      vae: {hidden_size: 512, embedding_size: 512, bidirectional: true, summary: last, kl_warmup: 0, dropout: 0.2}
      training: {epochs: 20, batch_size: 64, learning_rate: 0.001, cooldown: 0, clip_norm: null, validate_every: null}
