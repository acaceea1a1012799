# What the tests of agreement with MuJoCo measure, as tables: make parity DATA=folder
PARITY := $(BUILD)/experiments/parity
PARITY_LINE := .* ([^ ]+\.xml) +([0-9]+) states, +([0-9]+) with a constraint force; worst relative error ([^ ]+)
MISS_LINE := .* ([^ ]+\.xml) has ([0-9]+) plain states within ([^ ]+), and ([0-9]+) misses, ([0-9]+) of them unsettled
ROLLOUT_LINE := .* ([^ ]+\.xml) ends ([^ ]+) from MuJoCo, and MuJoCo ([^ ]+) from itself

# $(call parity_rows,LINE,COLUMNS,CELLS,NAME) makes a row of each such line of the last test's log.
parity_rows = @{ echo $(2); sed -En 's/$(1)/$(3)/p' $(PARITY)/log; } | tr ' ' , >$(PARITY)/$(4).csv

# $(call parity_table,TEST,LINE,COLUMNS,CELLS,NAME) runs that test first.
define parity_table
@$(EXTERNAL_TESTS) --verbose --color=never --filter='$(1)' 2>$(PARITY)/log || { cat $(PARITY)/log; exit 1; }
$(call parity_rows,$(2),$(3),$(4),$(5))
endef

.PHONY: parity
parity: $(BUILD)/tests-external $(PACKAGED_MODELS)
	@mkdir -p $(PARITY)
	$(call parity_table,external_parity/published_models_step_as_in_mujoco,$(PARITY_LINE),\
	    model states constrained worst_error,\1 \2 \3 \4,models)
	$(call parity_rows,$(MISS_LINE),model plain worst_plain misses unsettled,\1 \2 \3 \4 \5,misses)
	$(call parity_table,external_rollouts/of_the_data_models_agree,$(ROLLOUT_LINE),\
	    model error sensitivity,\1 \2 \3,rollouts)
	$(call parity_table,external_rollouts/of_the_packaged_models_agree,$(ROLLOUT_LINE),\
	    model error sensitivity,\1 \2 \3,packaged_rollouts)
	@echo "The tables are in $(PARITY)"
