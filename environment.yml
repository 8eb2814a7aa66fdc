# conda env create -f environment.yml && conda activate genepen
# Then, to run the tests in it: make test BIN=$CONDA_PREFIX/bin
name: genepen
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - annotated-types>=0.6
  - charset-normalizer>=3.4
  - click>=8.2
  - filelock>=3.12
  - ipykernel>=6.29
  - ipython>=8.20
  - jinja2>=3.1
  - joblib>=1.5
  - jupyter_client>=8.6
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - matplotlib-base>=3.10
  - mistune>=3
  - nbclient>=0.10
  - nbformat>=5.10
  - networkx>=3.3
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.2
  - papermill>=2.6
  - platformdirs>=4
  - pyarrow>=17
  - pydantic>=2.8
  - pygments>=2.17
  - pyyaml>=6
  - requests>=2.32.2
  - scikit-learn>=1.8
  - scipy>=1.15
  - seaborn-base>=0.13
  - statsmodels>=0.14.4
  - tenacity>=8.2
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - urllib3>=2.2
  # Optional readers and clusters
  - anndata>=0.11.2
  - distributed>=2025.1
  - openpyxl>=3.1
  - rdata>=0.11
  - xlrd>=2.0.1
  # genepen itself, and the test tools
  - make
  - pip
  - pip:
      - --editable .[test]
