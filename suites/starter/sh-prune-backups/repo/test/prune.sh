#!/usr/bin/env bash
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for day in 20240101 20240102 20240103; do touch -t "${day}0000" "$folder/shop-$day.sql.gz"; done
[[ $(bash prune.sh "$folder" shop 2) == shop-20240101.sql.gz ]]
[[ ! -e $folder/shop-20240101.sql.gz && -e $folder/shop-20240102.sql.gz ]]
echo ok
