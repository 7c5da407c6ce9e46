# A stage depends on its parameters, on earlier outputs, and on its stamp, which stands for the code
# and the files that it reads. `hgf upgrade` renews hgf's stages, and keeps any that you add.
vars:
  - code: hgf

stages:
  stamps:
    desc: Work out which stages an edit of the code or the data makes stale.
    cmd: python -m pipeline.stamps
    always_changed: false
    params:
      - params.yaml:
    deps:
      - ${code}
      - ${corpus.root}
      - pipeline
      - plugins
      - card.md
    outs:
      - outputs/stamps:
          persist: true

  prepare:
    desc: Read the corpus into one manifest, masking media that cannot be read.
    cmd: python -m pipeline.prepare
    params: [corpus]
    deps:
      - ${corpus.root}
      - outputs/stamps/prepare.json
    outs: [outputs/prepare]

  audio:
    desc: A vector for each utterance's sound.
    cmd: python -m pipeline.audio
    params: [audio]
    deps:
      - outputs/prepare/audio.parquet
      - outputs/prepare/given_audio.safetensors
      - outputs/prepare/media_folder.json
      - outputs/stamps/audio.json
    outs: [outputs/audio]

  faces:
    desc: Find, follow and crop the speaker's face.
    cmd: python -m pipeline.faces
    params: [faces]
    deps:
      - outputs/prepare/video.parquet
      - outputs/prepare/media_folder.json
      - outputs/stamps/faces.json
    outs: [outputs/faces]

  visual:
    desc: A vector for each utterance's picture.
    cmd: python -m pipeline.visual
    params: [visual]
    deps:
      - outputs/faces/crops.safetensors
      - outputs/prepare/given_visual.safetensors
      - outputs/prepare/video.parquet
      - outputs/prepare/media_folder.json
      - outputs/stamps/visual.json
    outs: [outputs/visual]

  finetune:
    desc: Fine-tune the text encoder on the training split.
    cmd: python -m pipeline.finetune
    params: [text, finetune]
    deps:
      - outputs/prepare/finetune.parquet
      - outputs/stamps/finetune.json
    outs: [outputs/finetune]

  text:
    desc: The fine-tuned encoder's vector for each utterance.
    cmd: python -m pipeline.text
    deps:
      - outputs/prepare/text.parquet
      - outputs/prepare/given_text.safetensors
      - outputs/finetune
      - outputs/stamps/text.json
    outs: [outputs/text]

  graphs:
    desc: Each dialogue as a graph with eight relations.
    cmd: python -m pipeline.graphs
    params: [graphs]
    deps:
      - outputs/prepare/manifest.parquet
      - outputs/audio/features.safetensors
      - outputs/text/features.safetensors
      - outputs/visual/features.safetensors
      - outputs/stamps/graphs.json
    outs: [outputs/graphs]

  start:
    desc: Score the model that this workspace adapts, if there is one.
    cmd: python -m pipeline.start
    deps:
      - outputs/prepare/manifest.parquet
      - outputs/prepare/test_labels.parquet
      - outputs/prepare/media_folder.json
      - outputs/stamps/start.json
    outs: [outputs/start]

  train:
    foreach: ${train.seeds}
    do:
      desc: Train the model with one seed, choosing the epoch on dev.
      cmd: python -m pipeline.train ${item}
      params: [model, train.lr, train.weight_decay, train.batch_size, train.epochs, train.patience, train.modality_dropout, train.class_weights, train.share_correction, train.precision]
      deps:
        - outputs/graphs/train.safetensors
        - outputs/graphs/dev.safetensors
        - outputs/stamps/train.json
      outs:
        - outputs/train/seed-${item}

  evaluate:
    desc: Score each seed's model on dev and test.
    cmd: python -m pipeline.evaluate
    params: [train.seeds]
    deps:
      - outputs/prepare/test_labels.parquet
      - outputs/prepare/manifest.parquet
      - outputs/graphs
      - outputs/train
      - outputs/start
      - outputs/stamps/evaluate.json
    outs:
      - outputs/evaluate
      - reports/predictions.csv
      - reports/curves.csv
      - reports/confusion.csv
    metrics: [reports/metrics.json]

  bundle:
    desc: The best seed's model with its extractors, for `hgf predict`.
    cmd: python -m pipeline.bundle
    params: [train.seeds, graphs]
    deps:
      - outputs/prepare/source.json
      - outputs/prepare/learnt.safetensors
      - outputs/audio
      - outputs/visual
      - outputs/finetune
      - outputs/graphs/train.safetensors
      - outputs/graphs/dev.safetensors
      - outputs/train
      - outputs/stamps/bundle.json
    outs: [bundle]

  report:
    desc: A page to share, its figures and tables, and apart from them what holds words and names.
    cmd: python -m pipeline.report
    deps:
      - outputs/prepare/source.json
      - outputs/prepare/summary.json
      - outputs/audio/summary.json
      - outputs/faces/summary.json
      - outputs/visual/summary.json
      - outputs/finetune/summary.json
      - outputs/graphs/summary.json
      - outputs/evaluate
      - outputs/stamps/report.json
    outs: [reports/report.html, reports/figures, reports/tables, reports/private]

plots:
  - Training loss:
      x: epoch
      y: {reports/curves.csv: loss}
      template: scatter
  - Dev weighted F1:
      x: epoch
      y: {reports/curves.csv: dev_weighted_f1}
      template: scatter
  - Test confusion:
      x: predicted
      y: {reports/confusion.csv: label}
      template: confusion
