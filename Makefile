BIN := .venv/bin

.PHONY: paper test env notebooks

paper: env
	$(BIN)/unbraid run quick

test: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

env: .venv/.ready

.venv/.ready: environment.yml pyproject.toml constraints.txt scripts/make-env
	bash scripts/make-env
	touch $@

# After editing notebooks/*.py outside Jupyter: format them, and write their .ipynb twins.
notebooks: env
	$(BIN)/ruff format --quiet notebooks/*.py
	$(BIN)/python scripts/pair_notebooks.py
