#!/usr/bin/env bash
# Installs what test/runtimes needs, on Debian. Node 22 and 24 are conda-forge's builds, by micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v chromium >/dev/null || ! command -v firefox-esr >/dev/null; then
  as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends chromium firefox-esr fonts-dejavu-core >/dev/null
fi

for folder in test/runtimes examples/playground; do
  npm ci --prefix "$folder" --include=dev --no-audit --no-fund
done

for version in 22 24; do
  if [[ ! -x "build/node-$version/bin/node" ]]; then
    micromamba create --quiet --yes --prefix "$PWD/build/node-$version" --channel conda-forge "nodejs=$version"
  fi
done
