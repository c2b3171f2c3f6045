# Each target builds the virtual environment that it needs, under .venv*/.
PYTHON ?= python3
PYTEST = .venv-test/bin/pytest --numprocesses auto --dist loadfile

.PHONY: report test quick lint lab bench studies notebooks browser-check install-check lowest-check clean

report: .venv/installed
	.venv/bin/montecarlo report --out out

test: lint
	$(PYTEST)
	.venv-test/bin/montecarlo report reports --out reports --check --workers 2

# `make test` without the notebooks, the workers and the studies.
quick: lint
	$(PYTEST) --ignore tests/test_notebooks.py --ignore tests/runner/test_workers.py

lint: .venv-test/installed
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	.venv-test/bin/mypy
	.venv-test/bin/lint-imports

# Rewrites the Markdown editions in reports/, which `make test` holds to be current.
studies: .venv-test/installed
	.venv-test/bin/montecarlo report reports --out reports --edition markdown --workers 2

# Runs the notebooks again in place, which `make test` holds to be current too.
notebooks: .venv-test/installed
	.venv-test/bin/python tests/test_notebooks.py

# Its root is the clone, so that the notebooks' links to the manual work.
lab: .venv-notebook/installed
	.venv-notebook/bin/jupyter lab --notebook-dir . --LabApp.default_url=/lab/tree/notebooks

# `make bench ARGS=--icepool` adds the slow icepool duel.
bench: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks $(ARGS)

# Opens every page in Chromium and Firefox. `make browser-check ARGS="-k chromium"` uses just one.
browser-check: .venv-test/installed
	.venv-test/bin/pytest -m browser tests/browser $(ARGS)

# Installs the wheel far from the checkout, and builds the first report with it.
install-check:
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(PYTHON) -m venv "$$away/venv"; \
	"$$away/venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$$away" .; \
	"$$away/venv/bin/pip" install --quiet "$$away"/*.whl; \
	cd "$$away"; venv/bin/montecarlo report --out out; test -s out/index.html; \
	test -f venv/lib/*/site-packages/montecarlo/py.typed

# The same and a few commands more, on the lowest version of each dependency that pyproject.toml allows.
lowest-check:
	PYTHON=$(PYTHON) .ci/lowest

clean:
	rm -rf .venv .venv-test .venv-notebook .venv-bench .venv-geckodriver out

define install
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --editable '$(1)'
	touch $@
endef

.venv/installed: pyproject.toml
	$(call install,.)

.venv-%/installed: pyproject.toml
	$(call install,.[$*])
