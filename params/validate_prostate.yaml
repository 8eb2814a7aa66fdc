# A model from Singh 2002, tested on GDS2545 (donor tissue against primary tumours).
# It reads tidy copies from a folder `data` beside `params`: see docs/replication.md.
data:
  expression: ../data/expression/prostate_singh/expression.tsv.gz
  samples: ../data/expression/prostate_singh/samples.tsv
  probes: ../data/expression/prostate_singh/probes.tsv
  case: tumor
  hgnc: ../data/genes/hgnc_complete_set.tsv.gz
  network: ../data/networks/menche2015.tsv.gz
validation:
  cohort:
    expression: ../data/expression/prostate_gds2545/expression.tsv.gz
    samples: ../data/expression/prostate_gds2545/samples.tsv
    probes: ../data/expression/prostate_gds2545/probes.tsv
    case: primary
    hgnc: ../data/genes/hgnc_complete_set.tsv.gz
