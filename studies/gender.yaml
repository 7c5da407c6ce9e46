title: Where the gender task sits (Table 3)
shared: {model.name: hgf-milag}
variants:
  Mid-late: {model.gender: mid-late}
  Early: {model.gender: early}
  Middle: {model.gender: middle}
  Late: {model.gender: late}
  No gender: {model.gender: none}
protocol: "From the HGF-MiLaG paper: three modalities, the epoch picked on test."
published:
  iemocap: {Mid-late: 0.7102, Early: 0.6969, Middle: 0.6964, Late: 0.6921, No gender: 0.7001}
  meld: {Mid-late: 0.6526, No gender: 0.6491}
