# Sourced by the shim for `go test`, with the arguments that follow the verb. It keeps the package graph in $start, and
# leaves out the packages on the skip list. `flags` and `patterns` hold a word on each line.
nl='
'
flags=
patterns=
# The places of the first and the last package among the arguments.
from=0
to=0

# Sorts the arguments as go does. Fails if the graph would not tell what is built.
parse_arguments() {
  place=0
  value_of=
  for word in "$@"; do
    place=$((place + 1))
    case $word in *"$nl"*) return 1 ;; --?*) word=${word#-} ;; esac
    if [ -n "$value_of" ]; then
      word=$value_of=$word
      value_of=
    fi
    case $word in
      -args | --) break ;;
      -overlay* | -modfile* | -toolexec* | -coverpkg* | -pgo* | -pkgdir*) return 1 ;;
      -tags=* | -mod=* | -compiler=* | -race | -race=* | -msan | -asan | -buildvcs=*) flags=$flags$word$nl ;;
      -tags | -mod | -compiler | -p | -o | -vet | -run | -skip | -count | -cpu | -parallel | -timeout | -shuffle | \
        -bench | -benchtime | -covermode | -*profile | -trace | -outputdir | -*flags) value_of=$word ;;
      -a | -v | -x | -json | -short | -cover | -failfast | -fullpath | -benchmem | -trimpath | -work) ;;
      -p=* | -o=* | -vet=* | -run=* | -skip=* | -count=* | -cpu=* | -parallel=* | -timeout=* | -shuffle=* | \
        -bench=* | -benchtime=* | -covermode=* | -*profile=* | -trace=* | -outputdir=* | -*flags=* | -v=* | -short=*) ;;
      # Go takes no package after a flag that it does not know.
      -*) [ $to -gt 0 ] || return 1 ;;
      *.go | "") return 1 ;;
      *)
        [ $to -eq 0 ] || [ $to -eq $((place - 1)) ] || continue
        [ $from -gt 0 ] || from=$place
        to=$place
        patterns=$patterns$word$nl
        ;;
    esac
  done
  case $settings in *-overlay* | *-modfile* | *-toolexec* | *-coverpkg*) return 1 ;; esac
}

# Narrows `patterns` to the packages that are not on the skip list, with those of the first list first.
select_packages() {
  [ -s "$dir/skip" ] || [ -s "$dir/first" ] || return 1
  go list -e -find $flags $patterns >"$start/found" 2>/dev/null && [ -s "$start/found" ] || return 1
  patterns=$(cd "$start" && awk '
    FILENAME == "../../root" { root = $0 "/"; next }
    FILENAME == "../../skip" { skip[$0]; next }
    FILENAME == "../../first" { first[$0]; next }
    (root $0) in skip { print >"left-out"; next }
    (root $0) in first { print; next }
    { rest = rest $0 "\n" }
    END { printf "%s", rest }
  ' ../../root ../../skip ../../first found)
}

parse_arguments "$@" || exec go test "$wrapper" "$@"
set -f
IFS=$nl
if select_packages; then
  if [ -z "$patterns" ]; then
    : >"$start/graph"
    echo 0 >"$start/status"
    exit 0
  fi
  place=0
  for word in "$@"; do
    shift
    place=$((place + 1))
    if [ $place -eq $from ]; then set -- "$@" $patterns; fi
    if [ $place -lt $from ] || [ $place -gt $to ]; then set -- "$@" "$word"; fi
  done
fi

fields=ImportPath,Dir,Standard,Match,Module,Imports,ForTest,Error,GoFiles,CgoFiles,IgnoredGoFiles,InvalidGoFiles
fields=$fields,IgnoredOtherFiles,CFiles,CXXFiles,MFiles,HFiles,FFiles,SFiles,SwigFiles,SwigCXXFiles,SysoFiles
fields=$fields,TestGoFiles,XTestGoFiles,EmbedPatterns,EmbedFiles,TestEmbedPatterns,XTestEmbedPatterns
{ go list -e -deps -test -json=$fields $flags $patterns >"$start/graph" || rm -f "$start/graph"; } 2>/dev/null &
go test "$wrapper ${start##*/}" "$@"
status=$?
wait
echo $status >"$start/status"
exit $status
