# Does the decoder still obey when the tagger has seen only 1,000 labelled definitions?
# Gives the scores and edits of that model, and the tagger's scores with fewer labels still.
settings:
  steering: {labels: 1000, label_sizes: [100, 300]}
