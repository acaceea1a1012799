# The gradient of a muscle-driven arm's reach: make reach
REACH := $(BUILD)/experiments/reach

$(REACH)/reach: $(call objects,experiments/reach/reach.c) $(BUILD)/libtenon.a
	$(call link_program)

.PHONY: reach
reach: $(REACH)/reach $(PACKAGED_MODELS)
	cd $(REACH) && ./reach '$(abspath $(PACKAGED_MODELS))/myosuite/envs/myo/assets/arm/myoarm.xml'
	@$(call draw_figures,experiments/reach,$(REACH),reach)
	@echo "The figure is $(REACH)/reach.png"
