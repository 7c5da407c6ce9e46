title: The window
reference: Window 12
shared: {model.name: hgf-milag}
variants:
  Window 0: {graphs.window: 0}
  Window 2: {graphs.window: 2}
  Window 5: {graphs.window: 5}
  Window 10: {graphs.window: 10}
  Window 12: {graphs.window: 12}
  Window 20: {graphs.window: 20}
protocol: "From the HGF-MiLaG paper: three modalities, the epoch picked on test."
published:
  iemocap: {Window 10: 0.7102}
  meld: {Window 12: 0.6526}
