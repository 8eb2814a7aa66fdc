# A model from GSE7621, tested on GSE20164: substantia nigra, on two platforms.
# It reads tidy copies from a folder `data` beside `params`: see docs/replication.md.
data:
  expression: ../data/expression/parkinson_gse7621/expression.tsv.gz
  samples: ../data/expression/parkinson_gse7621/samples.tsv
  probes: ../data/expression/parkinson_gse7621/probes.tsv
  case: PD
  hgnc: ../data/genes/hgnc_complete_set.tsv.gz
  network: ../data/networks/menche2015.tsv.gz
validation:
  cohort:
    expression: ../data/expression/parkinson_gse20164/expression.tsv.gz
    samples: ../data/expression/parkinson_gse20164/samples.tsv
    probes: ../data/expression/parkinson_gse20164/probes.tsv
    case: PD
    hgnc: ../data/genes/hgnc_complete_set.tsv.gz
