# docs/parameters.md explains every key.
corpus:
  kind: table
  root: examples/demo/corpus
  labels: null
  test_session: 5
  modalities: [audio, text, visual]
  min_coverage: 0.9
  language: en
  most: null
  folds: null
  fold: 0
  fold_by: dialogue

audio:
  extractor: is10

faces:
  fps: 3

visual:
  extractor: densenet
  weights: null

text:
  extractor: transformer

finetune:
  model: FacebookAI/roberta-large
  frozen_layers: -4
  lora_rank: 0
  pack_encoder: false
  context: false
  recase: false
  vary: 0
  epochs: 4
  lr: auto
  head_lr: 3.0e-4
  batch_size: 8
  max_tokens: 256
  precision: auto
  predict_in_bf16: false
  seed: 0

graphs:
  window: 10

model:
  name: hgf-milag
  width: 160
  dropout: 0.1
  gender: mid-late
  unimodal_graphs: true
  multimodal_graph: true
  correction: false

train:
  seeds: [0, 1, 2]
  lr: 3.0e-4
  weight_decay: 1.0e-8
  batch_size: 4
  epochs: 30
  patience: 20
  modality_dropout: 0.25
  class_weights: none
  share_correction: 1
  precision: auto

start:
  bundle: null
