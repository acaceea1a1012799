# MuJoCo is the oracle of the external tests and the peer of the benchmark. Its headers and C library come from
# PyPI's wheel, unless MUJOCO names a folder with include/mujoco/, and libmujoco.so in itself or in lib/.
MUJOCO_VERSION := 4.2.0
MUJOCO_WHEEL := $(BUILD)/tools/mujoco-$(MUJOCO_VERSION)
MUJOCO ?= $(MUJOCO_WHEEL)/mujoco
MUJOCO_HEADER := $(MUJOCO)/include/mujoco/mujoco.h
MUJOCO_LIBRARY = $(abspath $(firstword $(wildcard $(MUJOCO)/libmujoco.so* $(MUJOCO)/lib/libmujoco.so*)))
# The system's folder is searched first: a conda prefix holds its own copies of our other libraries.
MUJOCO_LIBS = $(MUJOCO_LIBRARY) -Xlinker -rpath=$(shell pkg-config --variable=libdir jansson):$(dir $(MUJOCO_LIBRARY))

unpack_wheels = $(or $(PYTHON),python3) -m pip install --quiet --no-deps --no-compile --upgrade --target

$(MUJOCO_WHEEL)/mujoco/include/mujoco/mujoco.h:
	$(unpack_wheels) $(MUJOCO_WHEEL) mujoco-core==$(MUJOCO_VERSION)

MUJOCO_OBJECTS := $(call objects,$(call sources,experiments/bench tests/external))
$(MUJOCO_OBJECTS) $(MUJOCO_OBJECTS:.o=.tidy): private CPPFLAGS += -isystem $(MUJOCO)/include
$(MUJOCO_OBJECTS): $(MUJOCO_HEADER)

# The models that come with five Python packages, unless PACKAGED_MODELS names a folder that has those.
MODEL_PACKAGES := dm-control==1.0.54 gymnasium-robotics==1.4.2 metaworld==3.1.2 myosuite==3.1.0 \
                  myo-sim==0.2.5 robosuite==1.5.2
PACKAGED_MODELS ?= $(BUILD)/tools/models

# MyoSuite's scenes include the bodies of myo-sim, and look for them beside themselves.
$(BUILD)/tools/models:
	$(unpack_wheels) $@.part $(MODEL_PACKAGES)
	@ln -sfn ../../../../myo_sim/models $@.part/myosuite/envs/myo/assets/myo_sim
	@mv $@.part $@
