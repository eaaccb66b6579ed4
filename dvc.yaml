# DVC knows nothing of imports, so each stage lists the code that it runs. A test checks the lists.
stages:
  ingest:
    desc: Check the data, and deal its groups of repeats into folds
    cmd: python -m stages.ingest
    params: [data, split, seed]
    deps:
      - ${data.folder}
      - stages/__init__.py
      - stages/ingest.py
      - tweetsift/__init__.py
      - tweetsift/core
      - tweetsift/data/columns.py
      - tweetsift/data/dataset.py
      - tweetsift/data/folds.py
      - tweetsift/data/formats.py
      - tweetsift/data/labels.py
      - tweetsift/data/tables.py
    outs:
      - data/work/texts.parquet
      - data/work/labels.parquet
      - data/work/ingest.json

  clean:
    desc: Clean the texts for each model family
    cmd: python -m stages.clean
    params: [clean]
    deps:
      - data/work/texts.parquet
      - stages/__init__.py
      - stages/clean.py
      - tweetsift/__init__.py
      - tweetsift/core
      - tweetsift/text
    outs:
      - data/work/cleaned/bow.parquet
      - data/work/cleaned/lstm.parquet
      - data/work/cleaned/encoder.parquet
      - models/cleaning.json

  featurize:
    desc: Count n-grams, and number the LSTM's tokens
    cmd: python -m stages.featurize
    params: [vectorizer, sequences, bow.enabled, lstm.enabled]
    deps:
      - data/work/cleaned/bow.parquet
      - data/work/cleaned/lstm.parquet
      - data/glove
      - data/encoders
      - stages/__init__.py
      - stages/featurize.py
      - tweetsift/__init__.py
      - tweetsift/core
      - tweetsift/families/bow/ngrams.py
      - tweetsift/families/hub.py
      - tweetsift/families/lstm/embeddings.py
      - tweetsift/families/lstm/sequences.py
      - tweetsift/families/subwords.py
      - tweetsift/families/tokens.py
      - tweetsift/progress.py
      - tweetsift/text/splitting.py
    outs:
      - data/work/counts
      - data/work/sequences
      - data/work/glove_coverage.json

  train_bow:
    desc: Cross-validate and fit the bag-of-words classifier
    cmd: python -m stages.train_bow
    params: [bow, vectorizer, seed]
    deps:
      - data/work/counts
      - data/work/texts.parquet
      - data/work/labels.parquet
      - stages/__init__.py
      - stages/train_bow.py
      - tweetsift/__init__.py
      - tweetsift/core
      - tweetsift/data/labels.py
      - tweetsift/families/bow
      - tweetsift/families/crossval.py
      - tweetsift/families/tokens.py
      - tweetsift/progress.py
      - tweetsift/text/splitting.py
    outs:
      - models/bow
      - data/work/probabilities/bow.parquet

  train_lstm:
    desc: Train an LSTM on each fold
    cmd: python -m stages.train_lstm
    params: [lstm, sequences, seed]
    deps:
      - data/work/sequences
      - data/work/labels.parquet
      - stages/__init__.py
      - stages/train_lstm.py
      - tweetsift/__init__.py
      - tweetsift/core
      - tweetsift/data/folds.py
      - tweetsift/data/labels.py
      - tweetsift/families/crossval.py
      - tweetsift/families/lstm/model.py
      - tweetsift/families/lstm/network.py
      - tweetsift/families/lstm/runtime.py
      - tweetsift/families/lstm/sequences.py
      - tweetsift/families/lstm/training.py
      - tweetsift/families/subwords.py
      - tweetsift/families/tokens.py
      - tweetsift/progress.py
      - tweetsift/text/splitting.py
    outs:
      - models/lstm
      - data/work/probabilities/lstm.parquet
      - data/work/learning_curve.json

  embed:
    foreach: ${encoders}
    do:
      desc: Run every text through a frozen transformer
      cmd: python -m stages.embed ${key}
      params: ["encoders.${key}", encoder_head.enabled]
      deps:
        - data/work/cleaned/encoder.parquet
        - data/encoders
        - stages/__init__.py
        - stages/embed.py
        - tweetsift/__init__.py
        - tweetsift/core
        - tweetsift/families/encoder/export.py
        - tweetsift/families/encoder/frozen.py
        - tweetsift/families/encoder/graph.py
        - tweetsift/families/encoder/runtime.py
        - tweetsift/families/hub.py
        - tweetsift/families/subwords.py
        - tweetsift/progress.py
      outs:
        - models/encoders/${key}
        - data/work/vectors/${key}.parquet

  train_encoder:
    desc: Cross-validate and fit a head on each encoder's vectors
    cmd: python -m stages.train_encoder
    params: [encoder_head, encoders, seed]
    deps:
      - data/work/vectors
      - models/encoders
      - data/work/labels.parquet
      - stages/__init__.py
      - stages/train_encoder.py
      - tweetsift/__init__.py
      - tweetsift/core
      - tweetsift/data/labels.py
      - tweetsift/families/crossval.py
      - tweetsift/families/encoder/head.py
      - tweetsift/families/encoder/training.py
      - tweetsift/progress.py
    outs:
      - models/heads
      - data/work/probabilities/encoder.parquet

  ensemble:
    desc: Stack and calibrate the families, and learn the cascade
    cmd: python -m stages.ensemble
    params: [ensemble]
    deps:
      - data/work/texts.parquet
      - data/work/labels.parquet
      - data/work/ingest.json
      - data/work/probabilities/bow.parquet
      - data/work/probabilities/lstm.parquet
      - data/work/probabilities/encoder.parquet
      - models/cleaning.json
      - models/bow
      - models/lstm
      - models/encoders
      - models/heads
      - stages/__init__.py
      - stages/ensemble.py
      - tweetsift/__init__.py
      - tweetsift/core
      - tweetsift/data/labels.py
      - tweetsift/ensemble
      - tweetsift/prediction/manifest.py
    outs:
      - models/model.json
      - data/work/predictions.parquet
      - data/work/test_predictions.parquet
      - data/work/ensemble.json

  evaluate:
    desc: Write the scores, the plots and the report
    cmd: python -m stages.evaluate
    params: [evaluate]
    deps:
      - data/work/predictions.parquet
      - data/work/texts.parquet
      - data/work/labels.parquet
      - data/work/ingest.json
      - data/work/ensemble.json
      - data/work/learning_curve.json
      - data/work/glove_coverage.json
      - tweetsift/evaluation/templates
      - stages/__init__.py
      - stages/evaluate.py
      - tweetsift/__init__.py
      - tweetsift/core
      - tweetsift/data/folds.py
      - tweetsift/data/labels.py
      - tweetsift/ensemble/cascade.py
      - tweetsift/ensemble/measures.py
      - tweetsift/ensemble/predictions.py
      - tweetsift/evaluation/curves.py
      - tweetsift/evaluation/details.py
      - tweetsift/evaluation/mistakes.py
      - tweetsift/evaluation/profile.py
      - tweetsift/evaluation/report.py
      - tweetsift/evaluation/resampling.py
      - tweetsift/evaluation/statistics.py
      - tweetsift/families/bow/ngrams.py
      - tweetsift/families/tokens.py
      - tweetsift/text/cleaning.py
      - tweetsift/text/english.py
      - tweetsift/text/repair.py
      - tweetsift/text/splitting.py
      - tweetsift/text/words.py
    outs:
      - metrics/report.html
      - metrics/details.json: {cache: false}
      - metrics/plots: {cache: false}
    metrics:
      - metrics/scores.json: {cache: false}

  submit:
    desc: Write the test rows' labels for Kaggle
    cmd: python -m stages.submit
    params: [submit]
    deps:
      - data/work/test_predictions.parquet
      - stages/__init__.py
      - stages/submit.py
      - tweetsift/__init__.py
      - tweetsift/core
      - tweetsift/data/writing.py
    outs:
      - data/submission.csv

plots:
  - metrics/plots/roc.json:
      title: ROC
      template: metrics/templates/lines.json
      x: false_positive_rate
      y: true_positive_rate
  - metrics/plots/precision_recall.json:
      title: Precision and recall
      template: metrics/templates/lines.json
      x: recall
      y: precision
  - metrics/plots/calibration.json:
      title: Calibration
      template: metrics/templates/lines.json
      x: predicted
      y: observed
  - metrics/plots/learning_curve.json:
      title: LSTM learning curve
      template: metrics/templates/lines.json
      x: epoch
      y: loss
  - metrics/plots/confusion.json:
      title: Confusion
      template: metrics/templates/confusion.json
      x: actual
      y: predicted
