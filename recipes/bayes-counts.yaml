# Stems, counts and naive Bayes, on an 80/20 split
split: {holdout: 0.2}
clean:
  bow: {urls: drop, mentions: keep, emoji: drop, numbers: drop, punctuation: drop, stem: snowball}
vectorizer: {weighting: counts, word_ngrams: [1, 1], char_ngrams: null, min_df: 1, keyword: none}
bow: {classifier: naive_bayes, alpha: 1.0}
lstm: {enabled: false}
encoder_head: {enabled: false}
