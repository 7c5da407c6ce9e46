# Each stage depends on just the parameters, data and code that it uses.
# After changing what a stage imports, change its deps too: a test compares the two.
vars:
  - code: hgf

stages:
  prepare:
    desc: Read the corpus into one manifest, masking media that cannot be read.
    cmd: python -m pipeline.prepare
    params: [corpus]
    deps:
      - ${corpus.root}
      - ${code}/corpora/meld_genders.csv
      - pipeline/prepare.py
      - ${code}/corpora/audit.py
      - ${code}/corpora/corpus.py
      - ${code}/corpora/features.py
      - ${code}/corpora/folders.py
      - ${code}/corpora/iemocap.py
      - ${code}/corpora/limits.py
      - ${code}/corpora/listening.py
      - ${code}/corpora/meld.py
      - ${code}/corpora/prepare.py
      - ${code}/corpora/readers.py
      - ${code}/corpora/screening.py
      - ${code}/corpora/settings.py
      - ${code}/corpora/splitting.py
      - ${code}/corpora/table.py
      - ${code}/corpora/unpickle.py
      - ${code}/errors.py
      - ${code}/files/cells.py
      - ${code}/files/sheets.py
      - ${code}/files/spreadsheet.py
      - ${code}/files/text.py
      - ${code}/manifest.py
      - ${code}/media/container.py
      - ${code}/media/grouping.py
      - ${code}/media/probe.py
      - ${code}/media/sound.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/provenance.py
      - ${code}/runtime.py
      - ${code}/schema.py
      - ${code}/stage.py
      - ${code}/store.py
      - ${code}/vectors.py
    outs: [outputs/prepare]

  audio:
    desc: openSMILE IS10 functionals of each utterance, or a speech encoder's states.
    cmd: python -m pipeline.audio
    params: [audio]
    deps:
      - outputs/prepare/audio.parquet
      - outputs/prepare/given_audio.safetensors
      - outputs/prepare/media_folder.json
      - pipeline/audio.py
      - ${code}/device.py
      - ${code}/errors.py
      - ${code}/features/audio/extract.py
      - ${code}/features/audio/is10.py
      - ${code}/features/audio/pretrained.py
      - ${code}/features/clips.py
      - ${code}/features/workers.py
      - ${code}/hub.py
      - ${code}/manifest.py
      - ${code}/media/container.py
      - ${code}/media/grouping.py
      - ${code}/media/sound.py
      - ${code}/nn/onednn_linear.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/provenance.py
      - ${code}/runtime.py
      - ${code}/schema.py
      - ${code}/stage.py
      - ${code}/store.py
      - ${code}/vectors.py
    outs: [outputs/audio]

  faces:
    desc: Find, follow and crop the speaker's face.
    cmd: python -m pipeline.faces
    params: [faces]
    deps:
      - outputs/prepare/video.parquet
      - outputs/prepare/media_folder.json
      - pipeline/faces.py
      - ${code}/errors.py
      - ${code}/features/clips.py
      - ${code}/features/visual/crops.py
      - ${code}/features/visual/detector.py
      - ${code}/features/visual/faces.py
      - ${code}/features/visual/framing.py
      - ${code}/features/visual/tracking.py
      - ${code}/features/workers.py
      - ${code}/hub.py
      - ${code}/manifest.py
      - ${code}/media/container.py
      - ${code}/media/frames.py
      - ${code}/media/grouping.py
      - ${code}/media/skipping.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/provenance.py
      - ${code}/runtime.py
      - ${code}/schema.py
      - ${code}/stage.py
      - ${code}/store.py
    outs: [outputs/faces]

  visual:
    desc: DenseNet features, averaged over each utterance's faces.
    cmd: python -m pipeline.visual
    params: [visual]
    deps:
      - outputs/faces/crops.safetensors
      - outputs/prepare/given_visual.safetensors
      - ${visual.weights}
      - pipeline/visual.py
      - ${code}/checkpoint.py
      - ${code}/device.py
      - ${code}/errors.py
      - ${code}/features/visual/crops.py
      - ${code}/features/visual/densenet.py
      - ${code}/features/visual/extract.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/provenance.py
      - ${code}/runtime.py
      - ${code}/stage.py
      - ${code}/store.py
      - ${code}/vectors.py
    outs: [outputs/visual]

  finetune:
    desc: Fine-tune the text encoder on the training split.
    cmd: python -m pipeline.finetune
    params: [finetune]
    deps:
      - outputs/prepare/finetune.parquet
      - pipeline/finetune.py
      - ${code}/checkpoint.py
      - ${code}/device.py
      - ${code}/errors.py
      - ${code}/features/text/batches.py
      - ${code}/features/text/encoder.py
      - ${code}/features/text/extract.py
      - ${code}/features/text/finetune.py
      - ${code}/features/text/frozen.py
      - ${code}/features/text/passages.py
      - ${code}/features/text/settings.py
      - ${code}/features/text/tuner.py
      - ${code}/hub.py
      - ${code}/manifest.py
      - ${code}/memory.py
      - ${code}/nn/onednn_linear.py
      - ${code}/nn/quick_dropout.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/provenance.py
      - ${code}/runtime.py
      - ${code}/schema.py
      - ${code}/stage.py
      - ${code}/store.py
      - ${code}/vectors.py
    outs: [outputs/finetune]

  text:
    desc: The fine-tuned encoder's vector for each utterance.
    cmd: python -m pipeline.text
    deps:
      - outputs/prepare/text.parquet
      - outputs/prepare/given_text.safetensors
      - outputs/finetune
      - pipeline/text.py
      - ${code}/checkpoint.py
      - ${code}/device.py
      - ${code}/errors.py
      - ${code}/features/text/batches.py
      - ${code}/features/text/encoder.py
      - ${code}/features/text/extract.py
      - ${code}/features/text/frozen.py
      - ${code}/features/text/passages.py
      - ${code}/hub.py
      - ${code}/manifest.py
      - ${code}/nn/onednn_linear.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/provenance.py
      - ${code}/runtime.py
      - ${code}/schema.py
      - ${code}/stage.py
      - ${code}/store.py
      - ${code}/vectors.py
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
      - pipeline/graphs.py
      - ${code}/checkpoint.py
      - ${code}/errors.py
      - ${code}/graphs/build.py
      - ${code}/graphs/graphset.py
      - ${code}/graphs/masking.py
      - ${code}/graphs/relations.py
      - ${code}/graphs/settings.py
      - ${code}/manifest.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/runtime.py
      - ${code}/schema.py
      - ${code}/stage.py
      - ${code}/store.py
      - ${code}/vectors.py
    outs: [outputs/graphs]

  train:
    foreach: ${train.seeds}
    do:
      desc: Train the graph model with one seed, choosing the epoch on dev.
      cmd: python -m pipeline.train ${item}
      params: [model, train.lr, train.weight_decay, train.batch_size, train.epochs, train.patience, train.modality_dropout, train.precision]
      deps:
        - outputs/graphs/train.safetensors
        - outputs/graphs/dev.safetensors
        - pipeline/train.py
        - ${code}/checkpoint.py
        - ${code}/device.py
        - ${code}/errors.py
        - ${code}/graphs/batching.py
        - ${code}/graphs/graphset.py
        - ${code}/graphs/relations.py
        - ${code}/memory.py
        - ${code}/models/baselines/cogmen.py
        - ${code}/models/baselines/dialogue_crn.py
        - ${code}/models/baselines/dialogue_gcn.py
        - ${code}/models/baselines/himul_lgg.py
        - ${code}/models/baselines/mmgcn.py
        - ${code}/models/baselines/no_context.py
        - ${code}/models/calibration.py
        - ${code}/models/heads.py
        - ${code}/models/hgf_milag.py
        - ${code}/models/network.py
        - ${code}/models/predict.py
        - ${code}/models/settings.py
        - ${code}/models/stored.py
        - ${code}/nn/context_rnn.py
        - ${code}/nn/cross_modal_attention.py
        - ${code}/nn/graph_conv.py
        - ${code}/nn/graph_transformer.py
        - ${code}/nn/gru_steps.py
        - ${code}/nn/neighbourhood.py
        - ${code}/nn/onednn_linear.py
        - ${code}/nn/padding.py
        - ${code}/nn/quick_dropout.py
        - ${code}/nn/rgcn_conv.py
        - ${code}/nn/standardiser.py
        - ${code}/nn/temporal_attention.py
        - ${code}/params.py
        - ${code}/progress.py
        - ${code}/provenance.py
        - ${code}/runtime.py
        - ${code}/schema.py
        - ${code}/stage.py
        - ${code}/store.py
        - ${code}/training/loss.py
        - ${code}/training/modality_dropout.py
        - ${code}/training/settings.py
        - ${code}/training/step.py
        - ${code}/training/trainer.py
      outs:
        - outputs/train/seed-${item}

  evaluate:
    desc: Score each seed's model on dev and test.
    cmd: python -m pipeline.evaluate
    params: [train.seeds]
    deps:
      - outputs/prepare/test_labels.parquet
      - outputs/prepare/manifest.parquet
      - outputs/graphs/dev.safetensors
      - outputs/graphs/test.safetensors
      - outputs/train
      - pipeline/evaluate.py
      - ${code}/checkpoint.py
      - ${code}/device.py
      - ${code}/errors.py
      - ${code}/evaluation/evaluate.py
      - ${code}/evaluation/predictions.py
      - ${code}/evaluation/reliability.py
      - ${code}/evaluation/scores.py
      - ${code}/files/spreadsheet.py
      - ${code}/graphs/batching.py
      - ${code}/graphs/graphset.py
      - ${code}/graphs/relations.py
      - ${code}/manifest.py
      - ${code}/models/baselines/cogmen.py
      - ${code}/models/baselines/dialogue_crn.py
      - ${code}/models/baselines/dialogue_gcn.py
      - ${code}/models/baselines/himul_lgg.py
      - ${code}/models/baselines/mmgcn.py
      - ${code}/models/baselines/no_context.py
      - ${code}/models/calibration.py
      - ${code}/models/heads.py
      - ${code}/models/hgf_milag.py
      - ${code}/models/network.py
      - ${code}/models/predict.py
      - ${code}/models/settings.py
      - ${code}/models/stored.py
      - ${code}/nn/context_rnn.py
      - ${code}/nn/cross_modal_attention.py
      - ${code}/nn/graph_conv.py
      - ${code}/nn/graph_transformer.py
      - ${code}/nn/gru_steps.py
      - ${code}/nn/neighbourhood.py
      - ${code}/nn/onednn_linear.py
      - ${code}/nn/padding.py
      - ${code}/nn/quick_dropout.py
      - ${code}/nn/rgcn_conv.py
      - ${code}/nn/standardiser.py
      - ${code}/nn/temporal_attention.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/provenance.py
      - ${code}/runtime.py
      - ${code}/schema.py
      - ${code}/stage.py
      - ${code}/store.py
      - ${code}/training/settings.py
    outs:
      - outputs/evaluate
      - reports/predictions.csv
      - reports/curves.csv
      - reports/confusion.csv
    metrics: [reports/metrics.json]

  bundle:
    desc: The best seed's model with its extractors, for `hgf predict`.
    cmd: python -m pipeline.bundle
    params: [train.seeds]
    deps:
      - outputs/prepare/source.json
      - outputs/audio
      - outputs/faces/summary.json
      - outputs/visual
      - outputs/finetune
      - outputs/graphs/summary.json
      - outputs/graphs/train.safetensors
      - outputs/graphs/dev.safetensors
      - outputs/train
      - ${code}/inference/model_card.md.jinja
      - pipeline/bundle.py
      - ${code}/checkpoint.py
      - ${code}/errors.py
      - ${code}/evaluation/scores.py
      - ${code}/features/visual/detector.py
      - ${code}/graphs/batching.py
      - ${code}/graphs/graphset.py
      - ${code}/graphs/relations.py
      - ${code}/hub.py
      - ${code}/inference/bundle.py
      - ${code}/inference/packing.py
      - ${code}/inference/typical.py
      - ${code}/models/baselines/cogmen.py
      - ${code}/models/baselines/dialogue_crn.py
      - ${code}/models/baselines/dialogue_gcn.py
      - ${code}/models/baselines/himul_lgg.py
      - ${code}/models/baselines/mmgcn.py
      - ${code}/models/baselines/no_context.py
      - ${code}/models/calibration.py
      - ${code}/models/heads.py
      - ${code}/models/hgf_milag.py
      - ${code}/models/network.py
      - ${code}/models/predict.py
      - ${code}/models/settings.py
      - ${code}/models/stored.py
      - ${code}/nn/context_rnn.py
      - ${code}/nn/cross_modal_attention.py
      - ${code}/nn/graph_conv.py
      - ${code}/nn/graph_transformer.py
      - ${code}/nn/gru_steps.py
      - ${code}/nn/neighbourhood.py
      - ${code}/nn/onednn_linear.py
      - ${code}/nn/padding.py
      - ${code}/nn/quick_dropout.py
      - ${code}/nn/rgcn_conv.py
      - ${code}/nn/standardiser.py
      - ${code}/nn/temporal_attention.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/provenance.py
      - ${code}/runtime.py
      - ${code}/schema.py
      - ${code}/stage.py
      - ${code}/store.py
      - ${code}/training/settings.py
    outs: [bundle]

  report:
    desc: One self-contained page.
    cmd: python -m pipeline.report
    deps:
      - outputs/prepare/summary.json
      - outputs/audio/summary.json
      - outputs/faces/summary.json
      - outputs/visual/summary.json
      - outputs/finetune/summary.json
      - outputs/graphs/summary.json
      - outputs/evaluate
      - ${code}/reporting/page.css
      - ${code}/reporting/report.html.jinja
      - pipeline/report.py
      - ${code}/errors.py
      - ${code}/params.py
      - ${code}/progress.py
      - ${code}/reporting/flags.py
      - ${code}/reporting/pages.py
      - ${code}/reporting/plots.py
      - ${code}/reporting/report.py
      - ${code}/stage.py
      - ${code}/store.py
    outs: [reports/report.html]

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
