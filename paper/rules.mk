PAPER := $(BUILD)/paper

# Twice, for the references.
.PHONY: paper
paper: warm-start
	$(call install_packages,texlive-latex-base)
	@mkdir -p $(PAPER)
	@for pass in 1 2; do \
	    TEXINPUTS=$(WARM_START): pdflatex -halt-on-error -interaction=batchmode -output-directory=$(PAPER) \
	        paper/tenon.tex || { tail -20 $(PAPER)/tenon.log; exit 1; }; \
	done
	@echo "The paper is $(PAPER)/tenon.pdf"
