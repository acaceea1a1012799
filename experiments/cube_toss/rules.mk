CUBE_TOSS := $(BUILD)/cube_toss

$(CUBE_TOSS)/cube_toss: $(call objects,$(call sources,experiments/cube_toss)) $(BUILD)/libtenon.a
	$(call link_program)

.PHONY: cube-toss
cube-toss: $(CUBE_TOSS)/cube_toss
	@$< '$(DATA)/cube_toss/cube.xml' $(CUBE_TOSS)/fitted.xml '$(DATA)'/cube_toss/toss_*.csv
	@echo "The fitted model is $(CUBE_TOSS)/fitted.xml"
