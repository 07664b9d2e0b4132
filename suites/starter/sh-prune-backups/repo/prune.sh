#!/usr/bin/env bash
folder=$1
name=$2
keep=$3

for file in $(ls -t $folder/$name* | tail -n +$((keep + 1))); do
  rm -rf $file
  basename $file
done
