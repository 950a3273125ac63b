PYTHON ?= python3
DEMO_VENV ?= .venv-demo
VENV ?= .venv
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test lint mediapipe packages

# The whole service, with no root, camera or broker. SOURCE=/dev/video0 uses a webcam.
demo: $(DEMO_VENV)/.demo
	$(DEMO_VENV)/bin/pupild demo $(if $(SOURCE),--source "$$SOURCE")

test: $(VENV)/.test examples/kiosk/mqtt.min.js
	$(VENV)/bin/python -m pytest $(ARGS)

# The training code is type-checked too, which takes PyTorch.
lint: $(VENV)/.lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

# The labeller, and the peer in benchmarks. It needs NumPy 1 and Python 3.12 or older.
mediapipe:
	$(PYTHON) -m venv .venv-mediapipe
	.venv-mediapipe/bin/pip install --quiet mediapipe==0.10.21

# MQTT.js, for the kiosk example.
examples/kiosk/mqtt.min.js: | packages
	cd $$(mktemp -d) && npm pack --silent mqtt@5.17.0 && tar xf mqtt-*.tgz && cp package/dist/mqtt.min.js "$(CURDIR)/$@"

$(DEMO_VENV)/.demo: pyproject.toml
	$(PYTHON) -m venv $(DEMO_VENV)
	$(DEMO_VENV)/bin/pip install --quiet --editable '.[demo]'
	touch $@

$(VENV)/.test: pyproject.toml | packages
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --editable '.[test]'
	touch $@

$(VENV)/.lint: $(VENV)/.test
	$(VENV)/bin/pip install --quiet --editable '.[lint]' torch==2.13.0
	touch $@

# What the tests run, and what systemd-python compiles against. apt is called only if something is missing.
PACKAGES := mosquitto mosquitto-clients chromium ffmpeg openssl iproute2 gcc pkgconf libsystemd-dev \
	python3-dev python3-venv $(if $(shell command -v npm),,npm)
packages:
	@if ! command -v dpkg-query >/dev/null; then echo "No apt here. The tests need: $(PACKAGES)"; exit; fi; \
	missing=$$(for name in $(PACKAGES); do \
		dpkg-query -W -f '$${Status}' $$name 2>/dev/null | grep -q 'ok installed' || echo $$name; done); \
	if [ -n "$$missing" ]; then \
		$(SUDO) apt-get update -q && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $$missing; \
	fi
