# Every target installs what it needs into .venv. To use an environment of your own instead, such
# as one made from environment.yml, name its programs' folder: make test BIN=$CONDA_PREFIX/bin
PYTHON ?= python3
BIN ?= .venv/bin
TEST_OPTIONS ?= --numprocesses=auto --maxprocesses=4 --dist=worksteal
installed = $(if $(filter .venv/bin,$(BIN)),.venv/installed-$(1))

.PHONY: demo test test-lowest lint lab
.PRECIOUS: .venv/installed-%

demo: $(call installed,lab)
	$(BIN)/genepen run params/demo.yaml -o outputs/demo

test: lint
	$(BIN)/pytest $(TEST_OPTIONS)

# The tests on the lowest version of each dependency that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet uv
	.venv-lowest/bin/uv pip compile --quiet --python .venv-lowest pyproject.toml --no-deps \
		--extra excel --extra r --extra h5ad --extra dask --extra lab --resolution lowest-direct \
		--only-binary :all: --output-file .venv-lowest/lowest.txt
	.venv-lowest/bin/uv pip install --quiet --python .venv-lowest \
		--constraints .venv-lowest/lowest.txt --editable ".[test,lab]"
	.venv-lowest/bin/pytest $(TEST_OPTIONS)

lint: $(call installed,test)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# From here, so that the notebooks' links to outputs/ open.
lab: $(call installed,lab)
	$(BIN)/jupyter lab --ServerApp.root_dir=. notebooks/tutorial.ipynb

.venv/installed-%: pyproject.toml constraints.txt
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'genepen needs Python 3.11 or newer')"
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	@echo "Compiling the solvers, once. This takes about half a minute."
	.venv/bin/python -c "import genepen_lib as gp; s = gp.demo_study(); gp.ConnectedGenePENCV(s.network).fit(s.X, s.y)"
	touch $@
