PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXTRAS := onnx,openvino,ncnn,cam,dev
INPUTS := setup.cfg setup.py $(wildcard requirements/*.txt mmhybrid/compat/startup/*.p*)

# uv installs no bytecode. Without Python's own cache, each start would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint test-onedl test-compiled

install: $(VENV)/installed

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv

$(VENV)/installed: $(INPUTS) | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --reinstall-package mmhybrid \
		--constraint requirements/constraints.txt --editable '.[$(EXTRAS)]'
	@# Both OpenCV builds provide cv2. The headless one needs no libGL, so it goes on top.
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --reinstall \
		--constraint requirements/constraints.txt opencv-python-headless
	$(BIN)/mmhybrid doctor
	touch $@

demo: install
	$(BIN)/mmhybrid demo

test: install
	$(BIN)/python -m pytest $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The two targets below install mmhybrid as a user who already has MMDetection would.
define add_and_test
	$(BIN)/uv pip install --quiet --python $(1)/bin/python --no-deps --reinstall --editable .
	$(BIN)/uv pip install --quiet --python $(1)/bin/python -r requirements/runtime.txt $(2) \
		pytest hypothesis timm
	$(1)/bin/python -m mmhybrid doctor
	$(1)/bin/python -m pytest $(ARGS)
endef

# The maintained fork. Its mmcv, built without torch in sight, has no compiled ops.
test-onedl: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(VENV)-onedl
	$(BIN)/uv pip install --quiet --python $(VENV)-onedl/bin/python -r requirements/onedl.txt
	$(call add_and_test,$(VENV)-onedl,-r requirements/onnx.txt)

# The oldest stack: Python 3.10, torch 2.1 and compiled mmcv 2.1.0. Needs micromamba.
test-compiled: | $(BIN)/uv
	test -d $(VENV)-compiled || micromamba create --quiet --yes --prefix $(abspath $(VENV))-compiled \
		--channel conda-forge 'mmcv=2.1.0=cpu*' 'pytorch=2.1' 'numpy<2' torchvision
	$(BIN)/uv pip install --quiet --python $(VENV)-compiled/bin/python \
		mmdet==3.3.0 mmpretrain==1.2.0 opencv-python-headless 'numpy<2'
	$(call add_and_test,$(VENV)-compiled,)
	$(VENV)-compiled/bin/python -c 'from mmhybrid.compat import mmcv_ops; assert mmcv_ops.are_compiled()'
