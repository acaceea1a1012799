# The suites that need MuJoCo or outside data: make test-external DATA=folder
EXTERNAL_SOURCES := $(call sources,tests/external tests/support) tests/cli/shell.c tests/grad/trial.c \
                    experiments/cube_toss/score.c $(FCLIB_READER)

$(BUILD)/tests-external: $(call objects,$(EXTERNAL_SOURCES)) $(BUILD)/libtenon.a
	$(call link_program,$(shell pkg-config --libs criterion) $(FCLIB_LIBS) $(MUJOCO_LIBS))

EXTERNAL_TESTS = TENON_DATA='$(abspath $(DATA))' TENON_PACKAGED_MODELS='$(abspath $(PACKAGED_MODELS))' \
                 $(BUILD)/tests-external

.PHONY: test-external
test-external: $(BUILD)/tests-external $(BUILD)/tenon $(PACKAGED_MODELS)
	$(EXTERNAL_TESTS) $(TEST_FLAGS)
