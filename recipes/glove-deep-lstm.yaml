# ridge-tfidf's cleaning, GloVe and five stacked LSTMs (needs a file in data/glove)
families: [lstm]
clean:
  lstm:
    {urls: drop, mentions: keep, emoji: drop, contractions: true, lowercase: true,
     punctuation: drop, stop_words: true, lemmatize: true}
sequences: {tokens: word, embeddings: glove, dimensions: 300, length: 20}
lstm:
  {layers: [64, 64, 64, 64, 32], bidirectional: false, pooling: last, dense: [32],
   spatial_dropout: 0.1, dropout: 0.2, learning_rate: 0.002, learning_rate_decay: 0.9, epochs: 20,
   patience: 3, tolerance: 0.0, validation_share: 0.1,
   cool_down: false, balance: 0, min_rows: 0}
