# What are the published word vectors worth, beside T5's?
# Gives one more LSTM, which starts from the Google News vectors. It needs that file.
settings:
  modelling: {corpora: [], vectors: null, other_vectors: google_news}
