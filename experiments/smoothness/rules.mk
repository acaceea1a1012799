SMOOTHNESS := $(BUILD)/experiments/smoothness

$(SMOOTHNESS)/smoothness: $(call objects,experiments/smoothness/smoothness.c) $(BUILD)/libtenon.a
	$(call link_program)

.PHONY: smoothness
smoothness: $(SMOOTHNESS)/smoothness
	$< experiments/smoothness/box.xml >$(SMOOTHNESS)/friction.csv
	gnuplot -d -c experiments/smoothness/friction.gp $(SMOOTHNESS)
	@echo "The figure is $(SMOOTHNESS)/friction.png"
