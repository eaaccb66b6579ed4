# Stems, counts and L1 logistic regression with a cross-validated penalty
families: [bow]
clean:
  bow: {urls: drop, mentions: keep, emoji: drop, numbers: drop, punctuation: drop, stem: snowball}
vectorizer: {weighting: counts, word_ngrams: [1, 1], char_ngrams: null, min_df: 1, keyword: none}
bow: {classifier: logistic, penalty: l1, search_C: true, balance: 0}
