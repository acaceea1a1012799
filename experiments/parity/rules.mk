# What the test of agreement with MuJoCo measures, as a table: make parity DATA=folder
PARITY := $(BUILD)/experiments/parity
PARITY_LINE := .* ([^ ]+\.xml) +([0-9]+) states, +([0-9]+) with a constraint force; worst relative error ([^ ]+)

.PHONY: parity
parity: $(BUILD)/tests-external
	@mkdir -p $(PARITY)
	@TENON_DATA='$(abspath $(DATA))' $< --verbose --color=never \
	    --filter=external_parity/published_models_step_as_in_mujoco 2>$(PARITY)/log || { cat $(PARITY)/log; exit 1; }
	@{ echo model,states,constrained,worst_error; sed -En 's/$(PARITY_LINE)/\1,\2,\3,\4/p' $(PARITY)/log; } \
	    >$(PARITY)/models.csv
	@echo "The table is $(PARITY)/models.csv"
