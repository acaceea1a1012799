# Plans for published robots. The tasks find them through a link to $(DATA)/models.
PLANS := $(BUILD)/experiments/plans
COMPARED_TASKS := hop_mujoco hop_coulomb run swing_up

.PHONY: plan-tasks plans optimisers
plan-tasks:
	@mkdir -p $(PLANS) && cp experiments/plans/*.json experiments/plans/*.csv $(PLANS)
	@ln -sfn '$(abspath $(DATA))/models' $(PLANS)/models

plans: plan-tasks $(BUILD)/tenon
	@for task in $(COMPARED_TASKS) walk; do echo "== $$task"; \
	    $(BUILD)/tenon optimize $(PLANS)/$$task.json --out $(PLANS)/$$task.csv --plot $(PLANS)/$$task.png || exit; \
	done

# The rival on finite differences is the library's own optimiser, with one internal function swapped by the linker.
$(BUILD)/obj/experiments/plans/differences.%: PART_FLAGS = $(INTERNAL_FLAGS)
$(PLANS)/optimisers: $(call objects,$(call sources,experiments/plans)) $(BUILD)/libtenon.a
	$(call link_program,-Xlinker --wrap=tn_step_jacobian)

optimisers: plan-tasks $(PLANS)/optimisers
	@$(PLANS)/optimisers $(COMPARED_TASKS:%=$(PLANS)/%.json)
