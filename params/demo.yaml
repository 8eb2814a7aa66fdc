# Every analysis on a built-in simulated study. It downloads nothing.
seed: 0
data: simulated

cross_validation: {}
cohorts: {}  # The study and two more cohorts, on other platforms
modules: {}
enrichment: {}
validation: {}
simulation:  # A smaller grid than the default
  n_genes: 600
  sample_sizes: [60]
  signals: [away_from_hubs, scattered]
  replicates: 3
