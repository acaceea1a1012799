# What the tests of agreement with MuJoCo measure, as tables: make parity DATA=folder
PARITY := $(BUILD)/experiments/parity
PARITY_LINE := .* ([^ ]+\.xml) +([0-9]+) states, +([0-9]+) with a constraint force; worst relative error ([^ ]+)
ROLLOUT_LINE := .* ([^ ]+\.xml) ends ([^ ]+) from MuJoCo, and MuJoCo ([^ ]+) from itself

# $(call parity_table,TEST,LINE,COLUMNS,CELLS,NAME) runs a test, and makes a row of each such line of its log.
define parity_table
@$(EXTERNAL_TESTS) --verbose --color=never --filter='$(1)' 2>$(PARITY)/log || { cat $(PARITY)/log; exit 1; }
@{ echo $(3); sed -En 's/$(2)/$(4)/p' $(PARITY)/log; } | tr ' ' , >$(PARITY)/$(5).csv
endef

.PHONY: parity
parity: $(BUILD)/tests-external $(PACKAGED_MODELS)
	@mkdir -p $(PARITY)
	$(call parity_table,external_parity/published_models_step_as_in_mujoco,$(PARITY_LINE),\
	    model states constrained worst_error,\1 \2 \3 \4,models)
	$(call parity_table,external_rollouts/of_the_data_models_agree,$(ROLLOUT_LINE),\
	    model error sensitivity,\1 \2 \3,rollouts)
	$(call parity_table,external_rollouts/of_the_packaged_models_agree,$(ROLLOUT_LINE),\
	    model error sensitivity,\1 \2 \3,packaged_rollouts)
	@echo "The tables are in $(PARITY)"
