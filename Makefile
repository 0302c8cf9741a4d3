PYTHON ?= python3
BIN := .venv/bin
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test quick lint benchmark accuracy starter catalogs dovecot

demo: .venv/plain.installed
	@$(BIN)/mailfilter demo

test: .venv/dev.installed dovecot
	$(BIN)/pytest -q -n auto --dist worksteal -o console_output_style=count

# The parts below the account, and the owner's whole round on each imitation of a provider.
QUICK := tests/mail tests/clues tests/model tests/training tests/config tests/imap tests/cli tests/test_*.py \
	tests/formats/test_formats.py tests/account/test_round.py

quick: .venv/dev.installed dovecot
	$(BIN)/pytest -q -n auto --dist worksteal $(QUICK)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/dev.installed dovecot
	$(BIN)/python -m benchmarks.speed $(CORPUS)

accuracy: .venv/dev.installed
	$(BIN)/python -m benchmarks.accuracy $(DATA)

starter: .venv/dev.installed
	$(BIN)/python -m benchmarks.starter $(DATA)

# Bring the texts in the source into every catalog. The English one is the template.
catalogs: .venv/dev.installed
	$(BIN)/pybabel -q extract -k translatable -c Translators: --strip-comment-tags --add-location=file \
		--project mailfilter --header-comment '# The texts of the notes. The translations are model-written.' \
		-w 110 -o mailfilter/language/en.po mailfilter
	for catalog in $(filter-out %/en.po,$(wildcard mailfilter/language/*.po)); do \
		$(BIN)/pybabel -q update -i mailfilter/language/en.po -o $$catalog -l $$(basename $$catalog .po) \
			--no-fuzzy-matching --ignore-obsolete --update-header-comment -w 110; \
	done

.venv/%.installed: pyproject.toml
	@echo "Installing the dependencies in .venv, which takes a minute or two."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable '.$(if $(filter dev,$*),[dev])'
	@touch $@

# The tests start a Dovecot of their own. They need its IMAP helper, which Debian packages apart.
dovecot:
	@for root in /usr/lib /usr/libexec /usr/local/libexec; do test -x $$root/dovecot/imap && exit 0; done; \
	command -v apt-get >/dev/null || { echo "The tests need Dovecot 2.3 or 2.4 with IMAP. Install it."; exit 1; }; \
	echo "Installing Debian's dovecot-imapd, which the tests need."; \
	$(AS_ROOT) apt-get update -qq && \
	$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends dovecot-imapd
