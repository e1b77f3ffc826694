#!/usr/bin/env bash
# Installs what test/runtimes and the tests of SQL and of queues need, on Debian. Node 22 and 24 are conda-forge's builds, by micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=()
command -v chromium >/dev/null || packages+=(chromium fonts-dejavu-core)
command -v firefox-esr >/dev/null || packages+=(firefox-esr fonts-dejavu-core)
command -v redis-server >/dev/null || packages+=(redis-server)
command -v sqlite3 >/dev/null || packages+=(sqlite3)
compgen -G "/usr/lib/postgresql/*/bin/postgres" >/dev/null || packages+=(postgresql)
if ((${#packages[@]} > 0)); then
  as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
fi

for folder in test/runtimes examples/playground; do
  npm ci --prefix "$folder" --include=dev --no-audit --no-fund
done

for version in 22 24; do
  if [[ ! -x "build/node-$version/bin/node" ]]; then
    micromamba create --quiet --yes --prefix "$PWD/build/node-$version" --channel conda-forge "nodejs=$version"
  fi
done
