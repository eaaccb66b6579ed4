# Porter stems, counts and the keyword, with an RBF SVM
families: [bow]
clean:
  bow:
    {mojibake: false, html: false, urls: keep, mentions: keep, punctuation: keep,
     letters_only: true, stop_words: true, keep_words: [not], stem: porter}
vectorizer: {weighting: counts, word_ngrams: [1, 1], char_ngrams: null, min_df: 1, keyword: onehot}
bow: {classifier: rbf_svm, C: 1.0, search_C: false, balance: 0}
