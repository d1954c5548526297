#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image. Add any other linter that the lab needs.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends {packages}
{scripts}