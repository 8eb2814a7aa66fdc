# The claims of Vlassis & Glaab (2015), on downloads from GEO, STRING and HGNC.
# Every set, and the network, is a stand-in: the paper names its own only in a supplement.
#
# A local copy can replace any download:
#   -p replication.genepen_sets.parkinson.expression=GSE7621_series_matrix.txt.gz
# replicate_local.yaml reads tidy copies and downloads nothing.
seed: 0
replication:
  genepen_repeats: 3
  simulations: 20
  pubmed: false  # true tests the text-mining claim, with some minutes of queries to PubMed
  genepen_sets:
    parkinson:  # Lesnick 2007, substantia nigra
      expression: GSE7621
      probes: GPL570
      label: title
      label_pattern: normal|PD
      case: PD
      hgnc: hgnc
      network: &network string:9606
      min_score: &min_score 700
      network_genes_only: true  # The paper maps its data onto the network
    prostate:  # Yu 2004 and Chandran 2007, primary tumours against donors' tissue
      expression: GSE6919-GPL8300
      probes: GPL8300
      label: Tissue
      label_pattern: primary prostate tumor|organ donor
      case: primary prostate tumor
      control: organ donor
      hgnc: hgnc
      network: *network
      min_score: *min_score
      network_genes_only: true
    colorectal:  # Hong 2007, normal-looking mucosa of patients against that of healthy people
      expression: GSE4107
      probes: GPL570
      label: title
      label_pattern: patient|control
      case: patient
      hgnc: hgnc
      network: *network
      min_score: *min_score
      network_genes_only: true
