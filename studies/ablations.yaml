title: Ablations (Table 2)
shared: {model.name: hgf-milag}
variants:
  HGF-MiLaG: {}
  Without MiLaG: {model.gender: none}
  Without the multimodal graph: {model.multimodal_graph: false}
  Without the unimodal graphs: {model.unimodal_graphs: false}
protocol: "From the HGF-MiLaG paper: three modalities, the epoch picked on test."
published:
  iemocap: {HGF-MiLaG: 0.7102, Without MiLaG: 0.7001, Without the multimodal graph: 0.6545, Without the unimodal graphs: 0.6909}
  meld: {HGF-MiLaG: 0.6526, Without MiLaG: 0.6491, Without the multimodal graph: 0.6489, Without the unimodal graphs: 0.6475}
