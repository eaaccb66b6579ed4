# Lemmas without stop words, 1-2-gram TF-IDF and a ridge classifier
families: [bow]
clean:
  bow:
    {urls: drop, mentions: keep, emoji: drop, contractions: true, lowercase: true,
     punctuation: drop, stop_words: true, lemmatize: true}
vectorizer: {weighting: tfidf, word_ngrams: [1, 2], char_ngrams: null, min_df: 1, keyword: none}
bow: {classifier: ridge, alpha: 1.0, balance: 0}
