# For languages other than English: the default method, with multilingual transformers
families: [bow, lstm, encoder]
sequences:
  model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
vectorizer: {char_ngrams: [1, 4]}
encoders:
  minilm:
    model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
    layers: [9, 12]
    token_layers: [2, 6, 10]
  mpnet:
    model: sentence-transformers/paraphrase-multilingual-mpnet-base-v2
    revision: 4328cf26390c98c5e3c738b4460a05b95f4911f5
    layers: [8, 12]
    max_rows: 20000
