#!/bin/sh
# Builds a DPU program for hpcsim, with stock clang and lld. HPCSIM_CLANG and HPCSIM_WASM_LD may name those.
exec @HPCSIM@ @COMMAND@ @SDK@ "$@"
