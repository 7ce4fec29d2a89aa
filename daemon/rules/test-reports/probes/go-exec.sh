#!/bin/sh
# `go test -exec` runs each package's test binary through this. It keeps a verbose log, and prints what was asked for.
# Arguments: Go's version, the name of this start of go if it is recorded, the binary, and the binary's flags.
dir=${0%/*}
version=$1
opened=
case $2 in go-????????) opened=$dir/starts/$2 && shift ;; esac
binary=$2
shift 2
log=$(mktemp "$dir/logs/go-XXXXXXXX" 2>/dev/null) || exec "$binary" "$@"
chmod a+r "$log"
pwd -P >"$log"

# Since Go 1.20 this mode marks the runner's own lines, which tells them from what a test prints.
case $version in . | go1.1[0-9].*) verbose=-test.v=true ;; *) verbose=-test.v=test2json ;; esac
for word in "$@"; do
  shift
  case $word in
    -test.v | -test.v=true | -test.v=test2json) verbose= ;;
    -test.v=false) continue ;;
    -test.failfast*) [ ! -e "$dir/keep-going" ] || continue ;;
  esac
  set -- "$@" "$word"
done

[ -z "$opened" ] || opened=$opened/${log##*/}
"$binary" $verbose ${opened:+"-test.testlogfile=$opened"} "$@" >>"$log" 2>&1
status=$?
[ -z "$opened" ] || [ $status -ne 0 ] || pwd -P >"$opened.passed"

if [ -z "$verbose" ]; then
  tail -n +2 "$log"
  exit $status
fi
# Without -v, Go prints a test's log lines only if it fails, below its name.
tail -n +2 "$log" | tr -d '\016\017\026' | awk -v status=$status '
  /^=== (RUN|PAUSE|CONT|NAME)/ { test = $3; is_log = 0; next }
  /^ *--- FAIL: / { print; printf "%s", held[$3] }
  /^ *--- (PASS|SKIP|FAIL): / { delete held[$3]; test = ""; is_log = 0; next }
  test != "" && (/^    +[^ ]+\.go:[0-9]+: / || (is_log && /^        /)) { held[test] = held[test] $0 "\n"; is_log = 1; next }
  { print; is_log = 0 }
  END { if (status != 0) for (test in held) printf "%s", held[test] }
'
exit $status
