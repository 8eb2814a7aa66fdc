# Parkinson's disease in the substantia nigra (GEO series GSE7621), on the STRING network.
# The first run downloads the inputs. Any of them may be a path instead, from this file's folder.
seed: 0

data:
  expression: GSE7621
  probes: GPL570
  label: characteristics_1
  case: Parkinson's Disease
  control: Old Control
  network: string:9606
  min_score: 700
  hgnc: hgnc

signature:  # The one model that the reports are about
  n_genes: 20

cross_validation:
  folds: 5
  repeats: 3

modules:
  n_seeds: [5, 10, 20]

enrichment:
  gene_sets: reactome
  disease: [Parkinson's disease]
  literature_scores: diseases
