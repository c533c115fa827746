# Which input serves a parser best when it has few trees?
# Gives the parsing curves of Ravfogel et al., at their four sizes.
settings:
  parsing: {train_sizes: [50, 100, 200, 500]}
