#!/usr/bin/env bash
# Lints all code: Swift, Python, shell and the GitHub workflow. The linters other than Swift's come from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.swift' | xargs -0 swift format lint --strict --parallel

linters=$(Scripts/conda-prefix.sh ruff=0.16.9 mypy=2.3.0 shellcheck=0.11.0 actionlint=1.7.12)
PATH="$linters/bin:$PATH"
ruff check --no-cache Scripts
ruff format --no-cache --check Scripts
mypy --strict --cache-dir .build/mypy Scripts/corpus Scripts/unicode
git grep -lz '^#!.*sh$' -- ':!*.md' | xargs -0 shellcheck
actionlint
