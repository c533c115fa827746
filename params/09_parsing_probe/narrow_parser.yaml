# Does the order of the inputs hold for a smaller parser?
# Gives the curves of all six inputs for a parser of 1 x 96, with a wider grid of rates and dropouts.
settings:
  parsing:
    subsets: 3
    our_maps: [lda, distilled]
    min_epochs: 15
    learning_rates: [0.002, 0.006]
    input_dropouts: [0.15, 0.6]
    parser: {layers: 1, hidden_size: 96, arc_size: 96, label_size: 24, steps: 300}
