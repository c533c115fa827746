BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2

.PHONY: paper test test-slow env notebooks

paper:
	@test -e .venv/.ready || { sed -n '1s/^# //p' params/quick.yaml; \
		echo "Before that, building .venv takes a few minutes and up to 3 GB of downloads."; }
	@$(MAKE) --no-print-directory env
	$(BIN)/unbraid run quick

test: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(PYTEST) --dist worksteal -m "not slow"

# The browser, LaTeX, the installed package and the benchmark.
test-slow: env
	$(PYTEST) --dist loadfile -m slow

env: .venv/.ready

.venv/.ready: environment.yml pyproject.toml constraints.txt scripts/make-env
	bash scripts/make-env
	touch $@

# After editing notebooks/*.py or a setting: write the .ipynb twins and docs/settings.md, and carry
# new prose and imports into the committed notebooks.
notebooks: env
	$(BIN)/ruff format --quiet notebooks/*.py
	$(BIN)/python scripts/pair_notebooks.py
	$(BIN)/python scripts/settings_page.py
	$(BIN)/unbraid render outputs/laptop
