#!/usr/bin/env bash
# Checks the format of all Swift, and that the variables in Sources and Plugins state their types.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.swift' | xargs -0 swift format lint --strict --parallel

# A binding that continues a condition is no declaration, and nor is text inside a multi-line string.
git ls-files -z 'Sources/*.swift' 'Plugins/*.swift' | xargs -0 awk '
    FNR == 1 { inText = 0 }
    !inText && previous !~ /(,|guard|if)$/ && /^ *(@?[a-z()]+ )*(let|var) (\([a-zA-Z_, ]*\)|[A-Za-z_0-9]+) = / &&
        !/^ *(if|guard|while|case|for|else) / {
        print FILENAME ":" FNR ": error: state the type of this declaration"
        failed = 1
    }
    { if (gsub(/"""/, "&") % 2) inText = !inText; previous = $0 }
    END { exit failed }'
