# Both papers, on tidy local copies in a folder `data` beside `params`.
# docs/replication.md gives the folder's layout, and this run's results.
seed: 0
replication:
  genepen_repeats: 3
  mlda_repeats: 10
  simulations: 20

  # All stand-ins: the paper names its sets and its network only in a supplement.
  genepen_sets:
    parkinson:  # GSE7621
      expression: ../data/expression/parkinson_gse7621/expression.tsv.gz
      samples: ../data/expression/parkinson_gse7621/samples.tsv
      probes: ../data/expression/parkinson_gse7621/probes.tsv
      case: PD
      hgnc: &hgnc ../data/genes/hgnc_complete_set.tsv.gz
      network: &network ../data/networks/menche2015.tsv.gz
      network_genes_only: true  # The paper maps its data onto the network
    prostate:  # Singh 2002
      expression: ../data/expression/prostate_singh/expression.tsv.gz
      samples: ../data/expression/prostate_singh/samples.tsv
      probes: ../data/expression/prostate_singh/probes.tsv
      case: tumor
      hgnc: *hgnc
      network: *network
      network_genes_only: true
    colorectal:  # GSE4183
      expression: ../data/expression/colorectal_gse4183/expression.tsv.gz
      samples: ../data/expression/colorectal_gse4183/samples.tsv
      probes: ../data/expression/colorectal_gse4183/probes.tsv
      case: cancer
      hgnc: *hgnc
      network: *network
      network_genes_only: true

  # Rows stay probes, as in the paper.
  mlda_sets:
    colon:  # The paper's own: Alon 1999
      expression: ../data/expression/colon_alon/expression.tsv.gz
      samples: ../data/expression/colon_alon/samples.tsv
      case: tumor
      standardize_samples: true  # Our choice: the paper says only "preprocessed"
    prostate:  # A stand-in: Singh 2002
      expression: ../data/expression/prostate_singh/expression.tsv.gz
      samples: ../data/expression/prostate_singh/samples.tsv
      case: tumor
      normalize: quantile  # As the paper's RMA does
    lung:  # A stand-in: 692 genes of GSE19188
      expression: ../data/expression/lung_gse19188_692genes/expression.tsv.gz
      samples: ../data/expression/lung_gse19188_692genes/samples.tsv
      case: tumor
