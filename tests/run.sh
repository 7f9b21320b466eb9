#!/bin/bash
# Runs Bats tests against each build, side by side, and ends with the totals.
# Usage: tests/run.sh [--unit] TESTS BUILD...
# With NO_SKIPS set, a skipped test fails the run unless its line matches that pattern.
set -uo pipefail

unit=false
if [[ $1 == --unit ]]; then
    unit=true
    shift
fi
tests=$1
shift
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

run_build() {
    if $unit; then
        CMOCKA_MESSAGE_OUTPUT=TAP "$1/unit" | sed -E 's/^(not )?ok - /# &/' ||
            echo "not ok - $1/unit ended badly"
    fi
    GPUTARGET=$(realpath "$1/gputarget") bats --tap "$tests" || echo "# bats failed"
}

number=0
for build; do
    number=$((number + 1))
    {
        echo "# $build"
        run_build "$build"
    } >"$logs/$number" 2>&1 </dev/null &
done
wait
cat "$logs"/*

skipped=$(cat "$logs"/* | grep -ciE '^ok .*# skip')
passed=$(($(cat "$logs"/* | grep -cE '^ok [0-9]') - skipped))
failed=$(cat "$logs"/* | grep -c '^not ok')
if ((failed == 0)) && grep -q '^# bats failed' "$logs"/*; then
    failed=1
fi
if [[ -n ${NO_SKIPS-} ]]; then
    failed=$((failed + $(cat "$logs"/* | grep -iE '^ok .*# skip' | grep -cvE "$NO_SKIPS")))
fi
((skipped == 0)) || echo "$skipped skipped; the lines above say why, and 'make tools' installs most of what they need"
echo "$passed passed, $failed failed"
((failed == 0))
