#!/bin/sh
# Builds an MPI program for hpcsim. HPCSIM_COUNTING=off leaves out the counting of basic blocks.
sdk=@SDK@
compiler=@COMPILER@
counting=-fsanitize-coverage=trace-pc
[ "$HPCSIM_COUNTING" = off ] && counting=

run=exec links=yes
[ $# = 0 ] && links=
for argument; do
  shift
  case $argument in
    -show | -compile-info | -compile_info | -link-info | -link_info) run=echo; continue ;;
    -c | -S | -E | -M | -MM | -fsyntax-only) links= ;;
    -static | -static-pie) echo "$0: hpcsim's MPI is a shared library, so leave out $argument" >&2; exit 1 ;;
    -v) [ $# = 0 ] && links= ;;
  esac
  set -- "$@" "$argument"
done
@LANGUAGE@
# With -fPIC the libraries' variables stay out of the program's own, of which each rank has a copy.
set -- "-I$sdk/include" "$@" -fPIC $counting
[ -n "$links" ] && set -- "$@" "-L$sdk/lib" "-Wl,-rpath,$sdk/lib" -Wl,-z,now -lhpcsimcounting -Wl,--no-as-needed -lhpcsimmpi -Wl,--as-needed
$run $compiler "$@"
