#!/bin/sh
# Under a selection, Cargo starts each test binary through this, and rustdoc too. So it builds just what it would have
# built, with the same features. It lies in the folder of one start of Cargo, as `runner` and as `rustdoc`.
start=${0%/*}
crate=
if [ "${0##*/}" = rustdoc ]; then
  previous=
  for word in "$@"; do
    [ "$previous" != --crate-name ] || crate=$word
    previous=$word
  done
  set -- rustdoc "$@"
else
  crate=${1##*/}
  crate=${crate%-*}
fi
IFS= read -r root <"$start/../../root"
grep -Fxq -e "$root/crate:$crate" "$start/../../skip" || exec "$@"
echo "crate:$crate" >>"$start/left-out"
