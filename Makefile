# A front door to the CMake build. BUILD names the build folder, CONFIGURE adds options for CMake, and TESTS is
# passed to tests/run.py.
BUILD ?= build
CONFIGURE ?=
TESTS ?=

.PHONY: all library demo test lint format clean

all: $(BUILD)/build.ninja
	@ninja -C $(BUILD)

library: $(BUILD)/build.ninja
	@ninja -C $(BUILD) core

$(BUILD)/build.ninja:
	cmake -S . -B $(BUILD) -G Ninja $(CONFIGURE)

demo:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all
	@scripts/demo $(BUILD)/gridproof

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory $(BUILD)/build.ninja
	@ninja -C $(BUILD) all unit-tests
	@tests/run.py --build $(BUILD) $(TESTS)

lint:
	@scripts/install-packages build test lint
	@$(MAKE) --no-print-directory $(BUILD)/build.ninja
	@scripts/lint $(BUILD)

format:
	git ls-files -z 'src/*.[ch]' 'tests/*.[ch]' ':!tests/kernels' | xargs -0 clang-format-22 -i

clean:
	rm -rf $(BUILD)
