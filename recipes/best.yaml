# The most accurate for English: the default method and roberta-large, with every model always asked
families: [bow, lstm, encoder]
encoders:
  e5:
    model: intfloat/e5-small-v2
    revision: ffb93f3bd4047442299a41ebb6fa998a38507c52
    prefix: 'query: '
    layers: [9, 12]
    token_layers: [2, 6, 10]
  mpnet:
    model: sentence-transformers/all-mpnet-base-v2
    revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
    layers: [8, 12]
    max_rows: 20000
  roberta:
    model: FacebookAI/roberta-large
    revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
    layers: [14, 18]
    token_layers: [18]
ensemble: {max_loss: 0}
