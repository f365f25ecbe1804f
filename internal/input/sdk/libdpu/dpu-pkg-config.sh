#!/bin/sh
# Prints the flags with which a host program builds against hpcsim's libdpu. It needs no pkg-config.
sdk=@SDK@
words= asked=
for argument; do
  case $argument in
    --cflags | --cflags-only-I) words="$words -I$sdk/include/dpu" ;;
    --libs) words="$words -L$sdk/lib -Wl,-rpath,$sdk/lib -ldpu -pthread" ;;
    --libs-only-L) words="$words -L$sdk/lib" ;;
    --libs-only-l) words="$words -ldpu" ;;
    --variable=prefix) words="$words $sdk" ;;
    --variable=includedir) words="$words $sdk/include" ;;
    --variable=libdir) words="$words $sdk/lib" ;;
    --modversion) words="$words @VERSION@" ;;
    --exists | --static | --cflags-only-other | --libs-only-other) ;;
    dpu) asked=yes ;;
    *) asked=; break ;;
  esac
done
if [ -z "$asked" ]; then
  echo "error: hpcsim's dpu-pkg-config knows only the package dpu; write it like \`dpu-pkg-config --cflags --libs dpu\`" >&2
  exit 1
fi
printf '%s\n' "${words# }"
