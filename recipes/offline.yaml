# The best that needs no download: bag of words, stacked with an LSTM that learns its own vectors
families: [bow, lstm]
clean:
  lstm: {lowercase: true, punctuation: drop, stem: snowball}
sequences: {tokens: word, embeddings: random, dimensions: 32, vocabulary_size: 10000}
lstm: {layers: [24], spatial_dropout: 0.5, learning_rate: 0.004, epochs: 4, min_rows: 0}
