# Stems, counts and naive Bayes
families: [bow]
clean:
  bow: {urls: drop, mentions: keep, emoji: drop, numbers: drop, punctuation: drop, stem: snowball}
vectorizer: {weighting: counts, word_ngrams: [1, 1], char_ngrams: null, min_df: 1, keyword: none}
bow: {classifier: naive_bayes, alpha: 1.0, balance: 0}
