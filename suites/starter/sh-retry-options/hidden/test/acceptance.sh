#!/usr/bin/env bash
set -u
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LOG=$scratch/log PATH=$scratch:$PATH

printf '#!/bin/sh\necho "wait $1" >>"$LOG"\n' >"$scratch/sleep"
# On its Nth run, `flaky` exits with its Nth argument.
printf '#!/bin/sh\necho run >>"$LOG"\nshift $(($(grep -c run "$LOG") - 1))\nexit "$1"\n' >"$scratch/flaky"
chmod +x "$scratch/sleep" "$scratch/flaky"

expect() {
  local wanted=$1 output status actual
  shift
  : >"$LOG"
  output=$(bash retry.sh "$@" 2>/dev/null)
  status=$?
  actual="$output$(tr '\n' ' ' <"$LOG")exit $status"
  [[ $actual == "$wanted" ]] && return
  printf 'retry.sh %s\nexpected: %s\nactual: %s\n' "$*" "$wanted" "$actual"
  exit 1
}

expect 'run wait 1 run wait 2 run exit 5' flaky 3 4 5 0
expect 'run wait 1 run exit 0' flaky 3 0
expect 'run wait 3 run wait 6 run wait 12 run exit 9' --delay 3 --attempts 4 flaky 1 1 1 9 0
expect 'run exit 1' --attempts 1 -- flaky 1 0
expect 'run wait 1 run wait 2 run exit 2' --on 7,28 --attempts 5 flaky 28 7 2 0
expect 'run exit 28' --on 2,8 flaky 28 0
expect '[a b][][*][--attempts]exit 0' printf '[%s]' 'a b' '' '*' --attempts
expect 'exit 64'
expect 'exit 64' --attempts
expect 'exit 64' --attempts 2 --
for options in '--attempts 0' '--attempts x' '--delay -1' '--delay 0.5' '--on 1,x' --often; do
  expect 'exit 64' $options flaky 0
done
