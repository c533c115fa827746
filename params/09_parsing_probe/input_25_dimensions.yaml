# How narrow can the parser's input be?
# Gives the curves with the maps, PCA and the learned reduction all at 25 dimensions.
settings:
  syntax:
    triplets: {size: 25}
