# Speed beside MuJoCo: make bench DATA=folder [ONLY='step ant']
BENCH := $(BUILD)/experiments/bench

$(BENCH)/bench: $(call objects,$(call sources,experiments/bench)) $(BUILD)/libtenon.a
	$(call link_program,$(MUJOCO_LIBS))

.PHONY: bench
bench: $(BENCH)/bench
	@set -f; $< '$(DATA)/models' $(BENCH) $(ONLY)
ifeq ($(ONLY),)
	@gnuplot -d -c experiments/bench/ratios.gp $(BENCH)
	@echo "The figure is $(BENCH)/ratios.png"
endif
