# Is a code easier to steer when its factors are grouped by syntax?
# Gives the scores and edits under grouping 2, with all the labels.
settings:
  steering: {grouping: 2, label_sizes: []}
