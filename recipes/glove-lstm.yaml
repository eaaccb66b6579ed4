# Spelling corrected, GloVe and one LSTM (needs a file in data/glove)
families: [lstm]
clean:
  lstm: {urls: drop, mentions: keep, emoji: drop, lowercase: true, punctuation: drop, spelling: true}
sequences: {tokens: word, embeddings: glove, dimensions: 100, length: 50}
lstm:
  {layers: [64], bidirectional: false, pooling: last, spatial_dropout: 0.2, dropout: 0.2,
   learning_rate: 0.004, learning_rate_decay: 0.9, epochs: 15, patience: 3, tolerance: 0.0, validation_share: 0.1,
   cool_down: false, balance: 0, min_rows: 0}
