# Learned embeddings, two bidirectional LSTMs and two dense layers
families: [lstm]
clean:
  lstm: {urls: drop, mentions: keep, emoji: drop, lowercase: true, punctuation: drop, stop_words: true}
sequences: {tokens: word, embeddings: random, dimensions: 32, vocabulary_size: 10000, length: 30}
lstm:
  {layers: [64, 32], bidirectional: true, pooling: last, dense: [64, 32],
   spatial_dropout: 0.0, dropout: 0.2, learning_rate: 0.001, learning_rate_decay: 1.0, epochs: 20,
   early_stopping: accuracy, patience: 2, tolerance: 0.0, validation_share: 0.1,
   cool_down: false, balance: 0, min_rows: 0}
