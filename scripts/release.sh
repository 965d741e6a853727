#!/usr/bin/env bash
# Writes a release's files: scripts/release.sh FOLDER https://github.com/OWNER/REPO
set -euo pipefail
mkdir -p "${1:?Name a folder to write to.}"
out=$(cd "$1" && pwd)
repository=${2:?Give the address of the repository on GitHub.}
cd "$(dirname "$0")/.."
version=$(node -p 'require("./package.json").version')

npm pack --silent --pack-destination "$out"
node scripts/bundle.js --out "$out" --url "$repository/releases/download/v$version/purser-$version.mcpb"
node scripts/sbom.js >"$out/purser-$version.cdx.json"
cd "$out"
sha256sum -- *.tgz *.mcpb *.json >SHA256SUMS
