# Every setting is explained in docs/settings.md. `tweetsift recipe` lists ready-made ones.
seed: 1

data: # `tweetsift data` fills this in
  folder: data/sample
  train: [train.csv] # FILE or LABEL=FILE
  test: test.csv # a file, a list or null
  unlabelled: [] # texts that training and review may use
  added: [] # written by `tweetsift data --add`
  text_column: null # a name or a number; null finds the obvious one
  label_column: null # or a list of 0/1 columns
  id_column: null
  keyword_column: null
  group_column: null # keeps each event, author or thread in one fold
  group_by_file: false
  label_separator: null # between a text's several labels
  positive_label: null # null: the one that the names imply, else the rarer
  encoding: utf-8
  format: null # this and the next five: null finds it out
  delimiter: null
  header: null
  sheet: null
  question: null
  annotator: null
  language: en # as `tweetsift data` found it
  switched: [] # the sections that it changed to suit the language

split:
  folds: 5
  holdout: null # a share such as 0.2 to score once; the folds then divide the rest

clean: # in this order, for each family
  bow:
    mojibake: true # repair wrongly decoded text
    html: true # drop tags, decode entities
    typography: true # plain letters, spaces and quotes for styled ones
    urls: token # keep | token | drop
    mentions: keep # keep | token | drop
    emoji: keep # keep | separate | drop
    contractions: false # expand them
    lowercase: true
    numbers: keep # keep | token | drop
    punctuation: drop # keep | separate | drop
    letters_only: false
    tokenize: false # NLTK's TweetTokenizer
    spelling: false
    stop_words: false # drop them
    keep_words: [] # stop words to keep
    lemmatize: false
    stem: none # none | porter | snowball
    whitespace: false # collapse it; n-grams ignore it anyway
  lstm:
    mojibake: true
    html: true
    typography: true
    urls: token
    mentions: token
    emoji: keep
    contractions: false
    lowercase: false
    numbers: keep
    punctuation: keep
    letters_only: false
    tokenize: false
    spelling: false
    stop_words: false
    keep_words: []
    lemmatize: false
    stem: none
    whitespace: true
  encoder:
    mojibake: true
    html: true
    typography: true
    urls: token
    mentions: token
    emoji: keep
    contractions: false
    lowercase: false
    numbers: keep
    punctuation: keep
    letters_only: false
    tokenize: false
    spelling: false
    stop_words: false
    keep_words: []
    lemmatize: false
    stem: none
    whitespace: true
  finetune:
    mojibake: true
    html: true
    typography: true
    urls: token
    mentions: token
    emoji: keep
    contractions: false
    lowercase: false
    numbers: keep
    punctuation: keep
    letters_only: false
    tokenize: false
    spelling: false
    stop_words: false
    keep_words: []
    lemmatize: false
    stem: none
    whitespace: true

vectorizer:
  weighting: tfidf_by_word # counts | binary | tfidf | tfidf_by_word
  word_ngrams: [1, 2] # shortest and longest, or null
  char_ngrams: [3, 5] # within words
  min_df: 2
  max_features: null # of each kind
  keyword: onehot # none | onehot | target

bow:
  enabled: true
  classifier: logistic # logistic | ridge | linear_svm | rbf_svm | naive_bayes | boosted_trees | auto
  C: 1.0 # logistic and the SVMs
  penalty: l2 # l2 | l1
  search_C: true # cross-validate C at 0.2, 1, 5 and 25 times its value
  balance: 0.5 # 0 counts every row alike, 1 every class alike
  alpha: 1.0 # ridge and naive_bayes
  trees: 200 # this and the next two: boosted_trees
  depth: 6
  learning_rate: 0.15

sequences:
  tokens: subword # word | char | subword
  length: 64
  vocabulary_size: 20000 # rarer tokens become one unknown token; hub embeddings keep all
  embeddings: hub # random | hub | glove
  dimensions: 256
  model: intfloat/e5-small-v2 # gives the subwords and the hub embeddings
  revision: ffb93f3bd4047442299a41ebb6fa998a38507c52
  glove_file: null # in data/glove; null if there is only one

lstm:
  enabled: true
  min_rows: 500 # it is left out with fewer labelled rows than this
  train_embeddings: false # random ones are always trained
  layers: [48]
  bidirectional: true
  pooling: max # last | mean | max
  dense: []
  spatial_dropout: 0.3
  dropout: 0.3
  optimizer: adam # adam | adamw | rmsprop | sgd
  learning_rate: 0.006
  learning_rate_decay: 0.6 # multiplies it after each epoch
  cool_down: true # lower the rate to zero during the last epoch
  balance: 0.5 # as in bow
  batch_size: 64
  epochs: null # null: from 2 for many rows to 5 for few
  early_stopping: loss # loss | accuracy | none
  patience: 2
  tolerance: 0.08 # a smaller worsening is taken for noise
  validation_share: 0.05 # of each training fold

encoders:
  e5:
    model: intfloat/e5-small-v2 # on the hub, or a folder in data/encoders
    revision: ffb93f3bd4047442299a41ebb6fa998a38507c52
    prefix: 'query: '
    layers: [9, 12] # pooled and joined for the kernel head; null for the last
    pooling: mean # mean | first
    token_layers: [2, 6, 10] # each gets a token head
    length: 128
    precision: int8 # int8 | float32
    max_rows: null # the encoder is left out when there are more labelled rows
  mpnet:
    model: sentence-transformers/all-mpnet-base-v2
    revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
    prefix: ''
    layers: [8, 12]
    pooling: mean
    token_layers: []
    length: 128
    precision: int8
    max_rows: 20000

encoder_head: # kernel ridge regression
  enabled: true # switches the whole encoder family
  gamma: 1.0
  alpha: 2.5 # the penalty, for each unit of label noise
  landmarks: 3000 # null: a quarter of the rows, from 3000 to 8000
  device: cpu # auto: encode the training texts on a GPU, with the finetune extra

token_head: # a small network on each token's vector
  min_rows: 200 # as in lstm
  max_rows: 100000 # they are left out with more, to save disk space; null never does
  units: 256
  input_dropout: 0.2
  dropout: 0.3
  learning_rate: 0.003
  epochs: null # null: from 3 for many rows to 15 for few

finetune:
  enabled: false # needs the finetune extra
  model: intfloat/e5-small-v2
  revision: ffb93f3bd4047442299a41ebb6fa998a38507c52
  prefix: 'query: '
  pooling: mean # mean | first
  length: 128
  depth: null # keep only this many layers
  frozen_layers: null # null trains all; 0 freezes the embeddings; N also the lowest N layers
  learning_rate: 0.0001
  batch_size: 32
  epochs: null # null: from 2 for many rows to 12 for few
  balance: 0.5 # 0 counts every row alike, 1 every class alike
  patience: 2
  validation_share: 0.05 # of each training fold; 0 never stops early
  ship: average # average (the folds' weights) | refit
  precision: int8 # int8 | float32
  device: auto # auto | cpu

ensemble:
  metric: auto # auto | accuracy | f1 | recall; auto is accuracy for balanced classes, else f1
  recall_label: null # for recall: the class to find; null is the positive label
  min_precision: 0.9 # for recall
  class_weights: {} # such as {urgent: 3}, to give that label at a third of the usual odds
  cascade: true # cheap models answer where they are sure
  max_loss: 0.0005 # what that may cost in the metric

evaluate:
  examples: 10
  top_tokens: 15

submit: # the header of data/submission.csv
  id_column: id
  label_column: target
