# Speed beside MuJoCo: make bench DATA=folder MUJOCO=prefix [ONLY='step ant']
BENCH := $(BUILD)/experiments/bench

$(BUILD)/obj/experiments/bench/%: CPPFLAGS += $(if $(MUJOCO),-isystem $(MUJOCO)/include)
$(BENCH)/bench: $(call objects,$(call sources,experiments/bench)) $(BUILD)/libtenon.a
	$(call link_program,$(MUJOCO_LIBS))

.PHONY: bench
bench: $(BENCH)/bench
	@$< '$(DATA)/models' $(BENCH) $(ONLY)
ifeq ($(ONLY),)
	@gnuplot -d -c experiments/bench/ratios.gp $(BENCH)
	@echo "The figure is $(BENCH)/ratios.png"
endif
