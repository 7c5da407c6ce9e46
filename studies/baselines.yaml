# Every model that has a window takes the workspace's graphs.window, so none gains by that.
title: Baselines, on the same features (Table 1)
shared: {model.name: hgf-milag}
variants:
  HGF-MiLaG: {}
  No context: {model.name: no-context}
  DialogueGCN: {model.name: dialogue-gcn}
  DialogueCRN: {model.name: dialogue-crn}
  MMGCN: {model.name: mmgcn}
  COGMEN: {model.name: cogmen}
  GraphCFC: {model.name: graphcfc}
  GA2MIF: {model.name: ga2mif}
  GraphMFT: {model.name: graphmft}
  GCCL: {model.name: gccl}
  COLD Fusion: {model.name: cold-fusion}
  HiMul-LGG: {model.name: himul-lgg, model.dropout: 0.4}
  SDT: {model.name: sdt}
  DAG-ERC: {model.name: dag-erc}
protocol: >-
  From the HGF-MiLaG paper: three modalities, the epoch mostly picked on test, and weaker text
  features for the older baselines. Its COLD Fusion figure is a plain mean over classes. SDT and
  DAG-ERC (text alone) are not in that paper, and have the figures reported for them elsewhere.
published:
  iemocap:
    {HGF-MiLaG: 0.7102, DialogueGCN: 0.6678, DialogueCRN: 0.6721, MMGCN: 0.6667, COGMEN: 0.6760,
     GraphCFC: 0.6891, GA2MIF: 0.7000, GraphMFT: 0.6807, GCCL: 0.6929, COLD Fusion: 0.5510,
     HiMul-LGG: 0.7022, SDT: 0.7408, DAG-ERC: 0.6803}
  meld:
    {HGF-MiLaG: 0.6526, DialogueGCN: 0.5817, DialogueCRN: 0.5867, MMGCN: 0.5733, GraphCFC: 0.5886,
     GA2MIF: 0.5894, GraphMFT: 0.5837, GCCL: 0.6028, HiMul-LGG: 0.6518, SDT: 0.6660, DAG-ERC: 0.6365}
