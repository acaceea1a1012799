WARM_START := $(BUILD)/experiments/warm_start

$(WARM_START)/warm_start: $(call objects,experiments/warm_start/warm_start.c) $(BUILD)/libtenon.a
	$(call link_program)

.PHONY: warm-start
warm-start: $(WARM_START)/warm_start
	$(WARM_START)/warm_start experiments/warm_start $(WARM_START)
	gnuplot -d -c experiments/warm_start/sweeps.gp $(WARM_START)
	@echo "The figure is $(WARM_START)/sweeps.png"
