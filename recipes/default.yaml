# The shipped settings: bag of words, an LSTM and two frozen transformers, stacked
families: [bow, lstm, encoder]
