# Each stage's deps give its data, and then on a new line the code that it runs.
stages:
  ingest:
    desc: Check the data, and deal it into folds
    cmd: python -m stages.ingest
    params: [data, split, seed]
    deps: ["${data.folder}",
           stages/ingest.py, tweetsift/core, tweetsift/data, tweetsift/files]
    outs:
      - data/work/texts.parquet
      - data/work/labels.parquet
      - data/work/test.parquet
      - data/work/unlabelled.parquet
      - data/work/columns.json
      - data/work/ingest.json

  clean:
    desc: Clean the texts for each model family
    cmd: python -m stages.clean
    params: [clean]
    deps: [data/work/texts.parquet,
           stages/clean.py, tweetsift/core, tweetsift/text]
    outs: [data/work/cleaned]

  featurize:
    desc: Count n-grams, and number the LSTM's tokens
    cmd: python -m stages.featurize
    params: [vectorizer, sequences, bow.enabled, lstm.enabled]
    deps: [data/work/cleaned/bow.parquet, data/work/cleaned/lstm.parquet, data/glove, data/encoders,
           stages/featurize.py, tweetsift/core, tweetsift/families/bow, tweetsift/families/lstm,
           tweetsift/pretrained]
    outs: [data/work/counts, data/work/sequences, data/work/glove_coverage.json]

  train_bow:
    desc: Cross-validate and fit the bag-of-words classifier
    cmd: python -m stages.train_bow
    params: [bow, vectorizer, seed]
    deps: [data/work/counts, data/work/texts.parquet, data/work/labels.parquet,
           stages/train_bow.py, tweetsift/core, tweetsift/families/common, tweetsift/families/bow]
    outs: [models/bow, data/work/members/bow.parquet]

  train_lstm:
    desc: Train an LSTM on each fold
    cmd: python -m stages.train_lstm
    params: [lstm, sequences, seed]
    deps: [data/work/sequences, data/work/labels.parquet,
           stages/train_lstm.py, tweetsift/core, tweetsift/families/common, tweetsift/families/lstm,
           tweetsift/pretrained]
    outs: [models/lstm, data/work/members/lstm.parquet, data/work/learning_curve.json]

  embed:
    foreach: ${encoders}
    do:
      desc: Run every text through a frozen transformer
      cmd: python -m stages.embed ${key}
      params: ["encoders.${key}", encoder_head.enabled, encoder_head.device]
      deps: [data/work/cleaned/encoder.parquet, data/encoders,
             stages/embed.py, tweetsift/core, tweetsift/families/common, tweetsift/families/encoder,
             tweetsift/pretrained]
      outs: ["models/encoders/${key}", "data/work/vectors/${key}.parquet"]

  train_encoder:
    desc: Cross-validate and fit the heads on each encoder's vectors
    cmd: python -m stages.train_encoder
    params: [encoder_head, token_head, encoders, clean.encoder, seed]
    deps: [data/work/vectors, models/encoders, data/work/cleaned/encoder.parquet,
           data/work/labels.parquet, data/work/unlabelled.parquet,
           stages/train_encoder.py, tweetsift/core, tweetsift/families/common, tweetsift/families/encoder,
           tweetsift/pretrained, tweetsift/text]
    outs: [models/heads, data/work/members/encoder.parquet]

  train_finetune:
    desc: Fine-tune a transformer on each fold, if that is switched on
    cmd: python -m stages.train_finetune
    params: [finetune, seed]
    deps: [data/work/cleaned/finetune.parquet, data/work/labels.parquet, data/encoders,
           stages/train_finetune.py, tweetsift/core, tweetsift/families/common,
           tweetsift/families/encoder, tweetsift/families/finetune, tweetsift/pretrained]
    outs: [models/finetune, data/work/members/finetune.parquet]

  ensemble:
    desc: Stack and calibrate the families, and learn the cascade
    cmd: python -m stages.ensemble
    params: [ensemble]
    deps: [data/work/members, data/work/texts.parquet, data/work/labels.parquet,
           data/work/columns.json, data/work/cleaned/steps.json,
           stages/ensemble.py, tweetsift/core, tweetsift/ensemble]
    outs: [models/model.json, data/work/predictions.parquet, data/work/ensemble.json]

  submit:
    desc: Label the test rows with the saved model
    cmd: python -m stages.submit
    params: [submit]
    deps: [models/model.json, data/work/test.parquet,
           stages/submit.py, tweetsift/core, tweetsift/ensemble, tweetsift/families, tweetsift/files,
           tweetsift/prediction, tweetsift/pretrained, tweetsift/text]
    outs: [data/submission.csv, data/work/test_predictions.parquet]

  evaluate:
    desc: Write the scores, the plots and the report
    cmd: python -m stages.evaluate
    params: [evaluate]
    deps: [data/work/predictions.parquet, data/work/texts.parquet, data/work/labels.parquet,
           data/work/test.parquet, data/work/test_predictions.parquet, data/work/ingest.json,
           data/work/ensemble.json, data/work/learning_curve.json, data/work/glove_coverage.json,
           data/work/cleaned,
           stages/evaluate.py, tweetsift/core, tweetsift/data, tweetsift/evaluation, tweetsift/files,
           tweetsift/review/doubts.py, tweetsift/text]
    outs:
      - metrics/report.html
      - metrics/details.json: {cache: false}
      - metrics/plots: {cache: false}
    metrics:
      - metrics/scores.json: {cache: false}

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
