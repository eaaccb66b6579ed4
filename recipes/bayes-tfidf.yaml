# TF-IDF and naive Bayes
families: [bow]
clean:
  bow: {punctuation: drop}
vectorizer: {weighting: tfidf, word_ngrams: [1, 1], char_ngrams: null, min_df: 1, keyword: none}
bow: {classifier: naive_bayes, alpha: 1.0, balance: 0}
