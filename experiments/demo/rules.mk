DEMO := $(BUILD)/demo

$(DEMO)/demo: $(call objects,experiments/demo/demo.c) $(BUILD)/libtenon.a
	$(call link_program)

# The command is built too, to try on the recordings that the demo leaves.
.PHONY: demo
demo: $(DEMO)/demo $(BUILD)/tenon
	$(DEMO)/demo experiments/demo/box.xml $(DEMO)
	gnuplot -d -c experiments/demo/fit.gp $(DEMO)
	@echo "The fit is drawn in $(DEMO)/fit.png"
