#!/usr/bin/env bash
# Drives the language server through Neovim's own client, set up as docs/guides/editors.md says. Build the tool first.
set -euo pipefail
cd "$(dirname "$0")/.."

neovim=$(Scripts/conda-prefix.sh nvim=0.12.2)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/Bücher"
# shellcheck disable=SC2016
sed -n '/^```lua$/,/^```$/{/^```/!p}' docs/guides/editors.md >"$work/init.lua"

script="$PWD/Tests/Editors/neovim.lua"
export PATH="$PWD/.build/debug:$PATH" XDG_STATE_HOME="$work" XDG_CACHE_HOME="$work"
cd "$work/Bücher"
"$neovim/bin/nvim" --headless --clean -u "$work/init.lua" -l "$script"
