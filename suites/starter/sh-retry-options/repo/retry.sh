#!/usr/bin/env bash
for attempt in 1 2 3; do
  $@ && exit 0
  echo "retry: attempt $attempt failed" >&2
  sleep 1
done
