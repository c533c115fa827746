# For tests: a few hundred definitions and tiny models. The numbers mean nothing.
profile: smoke
settings:
  # The definitions and the three published VAEs: notebooks 01 to 05.
  data: {train_size: 256, valid_size: 32, test_size: 300, max_words: 16, glossary: null}
  vae: {latent_size: 8, hidden_size: 32, embedding_size: 16, role_size: 16}
  training: {epochs: 2, batch_size: 32, learning_rate: 0.01}
  scoring:
    min_count: 20
    protocol: {points: 50, pairs: 8, votes: 50, batch: 8, trees: 3, resamples: 3, shuffles: 1}
  sweep: {groupings: [1, 4], encoders: [google/bert_uncased_L-2_H-128_A-2]}
  latent: {pairs: 6, projected: 60, projections: [t-SNE]}

  # Definition modelling: notebooks 06 and 12.
  modelling:
    train_size: 300
    valid_words: 4
    test_words: 6
    samples: 2
    model: {hidden_size: 16, embedding_size: 16, latent_size: 4, role_size: 8}
    training: {epochs: 2, learning_rate: 0.01}
    pretraining: {source: examples, sentences: 100, training: {epochs: 1}}
    flan: {train_size: 4, model: {hints: 1, train_encoder: false}, training: {epochs: 1}}
  defining:
    model: {model: distilbert/distilgpt2, encoder: google/bert_uncased_L-2_H-128_A-2, entries: 2, drafts: 2}
    test_words: 3
    greedy_words: 2
    shaped_words: 0
    ambiguous_words: 1
    judge: sentence-transformers/all-MiniLM-L6-v2

  # Syntax: notebooks 07 to 09, 13 and 15.
  syntax:
    seeds: {source: examples, count: 40, longest: 12}
    generation: {model: google/bert_uncased_L-2_H-128_A-2, variants: 2, mode: fast}
    encoding: {model: google/bert_uncased_L-2_H-128_A-2, layers: [1]}
    treebank: {source: examples, test_size: 30}
    shift: 4
    reparse: 0
    projected: 40
    fewer_seeds: [20]
    triplets: {size: 16, start: lda, training: {epochs: 2, batch_size: 32, patience: null}}
  parsing:
    train_sizes: [5, 10]
    subsets: 2
    learning_rates: [0.01]
    parser: {layers: 1, hidden_size: 8, arc_size: 8, label_size: 4, steps: 4}
  in_use: {encoder: google/bert_uncased_L-2_H-128_A-2, sentences: 40, queries: 10, draws: 2}
  layers: {encoders: [google/bert_uncased_L-2_H-128_A-2], multilingual: google/bert_uncased_L-2_H-128_A-2, sentences: 200, similarity: null}

  # Meaning: notebook 14.
  meaning:
    dictionaries: [synonyms]
    count: 100
    held_out: 20
    benchmark: null
    sizes: [8, 16]
    ceiling: google/bert_uncased_L-2_H-128_A-2
    encoding: {model: google/bert_uncased_L-2_H-128_A-2, layers: [1, 2]}
    triplets: {size: 16, training: {epochs: 2, batch_size: 32}}

  # The role VAE: notebook 10.
  role_vae: {slot_size: 4, embedding_size: 16, learned_size: 4, tagger_size: 8, tagger_layers: 1, hidden_size: 16}
  editing:
    training: {epochs: 2, batch_size: 32, learning_rate: 0.01}
    pairs: 4
    samples: 4
    rewrites: 0
    judge: distilbert/distilgpt2

  # The extent VAE: notebook 11.
  steering:
    label_sizes: [20]
    model: {latent_size: 32, vocabulary_size: 300, embedding_size: 16, learned_size: 4, tagger_size: 8, tagger_layers: 1, hidden_size: 16}
    tagging: {epochs: 2, batch_size: 32, learning_rate: 0.01}
    tagging_steps: 8
    training: {epochs: 2, batch_size: 32, learning_rate: 0.01}
    edits: 0
