# A front door to the CMake build. BUILD names the build folder, CONFIGURE adds options for CMake, and TESTS is
# passed to tests/run.py. `make fuzz` runs for FUZZ_SECONDS, and passes FUZZ to fuzz/campaign.py.
BUILD ?= build
CONFIGURE ?=
TESTS ?=
FUZZ ?=
FUZZ_SECONDS ?= 60

.PHONY: all library demo package test fuzz lint format clean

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

package:
	@scripts/install-packages build package
	@$(MAKE) --no-print-directory all
	@cd $(BUILD) && cpack

test:
	@scripts/install-packages build package test
	@$(MAKE) --no-print-directory $(BUILD)/build.ninja
	@ninja -C $(BUILD) all unit-tests
	@tests/run.py --build $(BUILD) $(TESTS)

fuzz:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory all
	@fuzz/campaign.py --build $(BUILD) --seconds $(FUZZ_SECONDS) $(FUZZ)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

lint: node_modules
	@scripts/install-packages build test lint
	@$(MAKE) --no-print-directory $(BUILD)/build.ninja
	@scripts/lint $(BUILD)

format:
	git ls-files -z 'src/*.[ch]' 'tests/*.[ch]' 'fuzz/*.[ch]' ':!tests/kernels' | xargs -0 clang-format-22 -i

clean:
	rm -rf $(BUILD)
