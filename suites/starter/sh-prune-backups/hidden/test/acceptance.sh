#!/usr/bin/env bash
set -u
script=$PWD/prune.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The folders are named from here, so a script that splits their names stays inside it.
cd "$scratch" || exit 1

expect() {
  [[ $2 == "$3" ]] && return
  printf '%s\nexpected: %s\nactual: %s\n' "$1" "$3" "$2"
  exit 1
}
count() { find . -mindepth 2 | wc -l | tr -d ' '; }

mkdir -p 'Backup Disk/shop-20200101.sql.gz'
for file in shop-202401{04,03,02,01}.sql.gz shop-{test-20240105,2-20240105,latest,2024}.sql.gz \
  shop-20230101.sql.gz.part workshop-20230101.sql.gz {'my db',a.b,axb}-2024010{1,2}.sql.gz; do
  : >"Backup Disk/$file"
done
touch -t 200001010000 'Backup Disk/shop-20240104.sql.gz'

for keep in 0 -1 '' two 1.5; do
  bash "$script" 'Backup Disk' shop "$keep" >/dev/null 2>&1
  expect "KEEP of '$keep' is refused" "$? $(count)" '2 17'
done
bash "$script" missing shop 1 >/dev/null 2>&1
expect 'a missing folder is refused' $? 2
bash "$script" 'Backup Disk' '' 1 >/dev/null 2>&1
expect 'an empty name is refused' "$? $(count)" '2 17'

prune() {
  bash "$script" 'Backup Disk' "$@" 2>&1
  echo "status $?, $(count) left"
}
expect 'few enough backups stay' "$(prune shop 10)" 'status 0, 17 left'
expect 'a database may have no backups' "$(prune 'sh*' 1)" 'status 0, 17 left'
expect 'the oldest go' "$(prune shop 2)" $'shop-20240101.sql.gz\nshop-20240102.sql.gz\nstatus 0, 15 left'
expect 'the newest stay' "$(echo Backup*/shop-202401*)" 'Backup Disk/shop-20240103.sql.gz Backup Disk/shop-20240104.sql.gz'
expect 'a name may hold a space' "$(prune 'my db' 1)" $'my db-20240101.sql.gz\nstatus 0, 14 left'
expect 'a name is no pattern' "$(prune a.b 1)" $'a.b-20240101.sql.gz\nstatus 0, 13 left'
