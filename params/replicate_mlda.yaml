# The claims of Hu, Bull & Jiang (2012). The paper gives no accessions, so the report takes a set
# for the paper's own only if its sizes match the paper's Table 1.
#
# A local copy can replace any download:
#   -p replication.mlda_sets.lung.expression=GSE4115_series_matrix.txt.gz
# replicate_local.yaml reads tidy copies and downloads nothing.
seed: 0
replication:
  mlda_repeats: 10
  mlda_sets:
    # The paper's own: Alon 1999, with 40 tumours, 22 normal samples and 2,000 genes. It is not in
    # GEO. Save it from Bioconductor's package colonCA as two tables, and uncomment these lines.
    # colon:
    #   expression: ../data/expression/colon_alon/expression.tsv.gz
    #   samples: ../data/expression/colon_alon/samples.tsv
    #   case: tumor
    #   standardize_samples: true  # Our choice: the paper says only "preprocessed"
    prostate:  # A stand-in. The paper's own, of 50 and 38 samples, is probably GSE1431
      expression: GSE6919-GPL8300
      label: Tissue
      label_pattern: primary prostate tumor|adjacent to tumor
      case: primary prostate tumor
      control: adjacent to tumor
      normalize: quantile  # As the paper's RMA does
    lung:  # A stand-in: probably the paper's study, but the paper uses 129 of its 192 samples
      expression: GSE4115
      label: title
      label_pattern: Smoker diagnosed|Smoker NOT diagnosed
      case: Smoker diagnosed
      control: Smoker NOT diagnosed
