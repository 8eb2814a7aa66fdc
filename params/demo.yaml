# Every analysis on a built-in simulated study. It downloads nothing.
seed: 0
data: simulated

cross_validation: {}
modules: {}
enrichment: {}
simulation: {}
