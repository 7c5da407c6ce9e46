title: Baselines, on the same features (Table 1)
shared: {model.name: hgf-milag}
variants:
  HGF-MiLaG: {}
  No context: {model.name: no-context}
  DialogueGCN: {model.name: dialogue-gcn, graphs.window: 10}
  DialogueCRN: {model.name: dialogue-crn}
  MMGCN: {model.name: mmgcn}
  COGMEN: {model.name: cogmen, graphs.window: 5}
  HiMul-LGG: {model.name: himul-lgg, model.dropout: 0.4}
protocol: "From the HGF-MiLaG paper: three modalities, the epoch picked on test, and weaker text features for the older baselines."
published:
  iemocap: {HGF-MiLaG: 0.7102, DialogueGCN: 0.6678, DialogueCRN: 0.6721, MMGCN: 0.6667, COGMEN: 0.6760, HiMul-LGG: 0.7022}
  meld: {HGF-MiLaG: 0.6526, DialogueGCN: 0.5817, DialogueCRN: 0.5867, MMGCN: 0.5733, HiMul-LGG: 0.6518}
