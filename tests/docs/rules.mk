# Every example in the manual: make test-docs [PAGES=...] [HAVE='mpi python'] [DATA=] [PYTHON=]
PAGES ?= README.md $(wildcard docs/*.md)

.PHONY: test-docs
test-docs: all python
	@$(STAGED_PYTHON) -m unittest -q tests/docs/check_runner.py
	@CC='$(CC)' DATA='$(abspath $(DATA))' $(STAGED_PYTHON) tests/docs/run.py \
	    --build $(BUILD) --have '$(HAVE) $(if $(DATA),data)' $(PAGES)
