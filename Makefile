# Tenon's one build. Everything lands in $(BUILD).
BUILD ?= build
CFLAGS ?= -O3 -g

PACKAGES := build-essential pkg-config libgsl-dev libopenblas-dev liblapacke-dev libxml2-dev \
            libjansson-dev libcsv-dev libcriterion-dev gnuplot-nox fonts-dejavu-core

# Expanded when a recipe runs, so that `make deps all` works before the packages exist.
pkg_cflags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1)))
LIBRARY_MODULES := libxml-2.0 lapacke openblas
LIBRARY_LIBS = -lgsl $(shell pkg-config --libs $(LIBRARY_MODULES)) -lcsv -lm

# -ffp-contract=off keeps results the same whatever the instruction set.
COMMON_FLAGS := -std=c11 -D_XOPEN_SOURCE=700 -fopenmp -ffp-contract=off -fno-math-errno -Iinclude \
                -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
INTERNAL_FLAGS = -Isrc -Igrad $(call pkg_cflags,$(LIBRARY_MODULES))
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS)

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
CLI_SOURCES := $(call sources,src/cli)
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES),$(call sources,src grad))
TEST_SOURCES := $(filter-out tests/external/%,$(call sources,tests))

.PHONY: all deps test clean
all: $(BUILD)/libtenon.a $(BUILD)/libtenon.so $(BUILD)/tenon

# $(call install_packages,NAMES) installs the Debian packages among NAMES that are missing.
define install_packages
@missing=$$(for name in $(1); do \
    dpkg-query -W -f '$${Status}' $$name 2>/dev/null | grep -q 'ok installed' || echo $$name; done); \
if [ -n "$$missing" ]; then \
    [ "$$(id -u)" = 0 ] && sudo= || sudo=sudo; \
    $$sudo apt-get update && \
    $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; \
fi
endef

deps:
	$(call install_packages,$(PACKAGES))

$(call objects,$(LIBRARY_SOURCES)): PART_FLAGS = $(INTERNAL_FLAGS) -fPIC -fvisibility=hidden
$(call objects,$(CLI_SOURCES)): PART_FLAGS = $(call pkg_cflags,jansson)
$(BUILD)/obj/tests/%.o: PART_FLAGS = $(INTERNAL_FLAGS) -Itests $(call pkg_cflags,criterion jansson)

$(BUILD)/obj/%.o: %.c Makefile | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(COMMON_FLAGS) $(PART_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libtenon.a: $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	@echo "AR $@"
	@$(AR) qcs $@ $^

$(BUILD)/libtenon.so: $(call objects,$(LIBRARY_SOURCES))
	@echo "LD $@"
	@$(LINK) -shared $^ $(LIBRARY_LIBS) -o $@

$(BUILD)/tenon: $(call objects,$(CLI_SOURCES)) $(BUILD)/libtenon.a
	@echo "LD $@"
	@$(LINK) $^ $(shell pkg-config --libs jansson) $(LIBRARY_LIBS) -o $@

$(BUILD)/tests: $(call objects,$(TEST_SOURCES)) $(BUILD)/libtenon.a
	@echo "LD $@"
	@$(LINK) $^ $(shell pkg-config --libs criterion jansson) $(LIBRARY_LIBS) -o $@

# TEST_FLAGS goes to Criterion: make test TEST_FLAGS='--filter=solver/*'
test: $(BUILD)/tests
	$(BUILD)/tests $(TEST_FLAGS)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
