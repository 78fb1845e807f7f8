# A front door to the CMake build. BUILD names the build folder, and CONFIGURE adds options for CMake.
BUILD ?= build
CONFIGURE ?=

.PHONY: all library clean

all: $(BUILD)/build.ninja
	@ninja -C $(BUILD)

library: $(BUILD)/build.ninja
	@ninja -C $(BUILD) core

$(BUILD)/build.ninja:
	cmake -S . -B $(BUILD) -G Ninja $(CONFIGURE)

clean:
	rm -rf $(BUILD)
