#!/usr/bin/env bash
set -eu
sleep() { :; }
export -f sleep

[[ $(bash retry.sh echo hello) == hello ]]
[[ $(bash retry.sh false 2>&1 | grep -c failed) -ge 2 ]]
echo ok
