package hpcsim

import "embed"

// source is what `hpcsim new` copies into a user's module, since the path hpcsim cannot be fetched.
//
// Folders are taken whole, so that new packages and their embedded files come along. They are named one by one
// because a wildcard would break the build as soon as someone made a module of their own in a clone.
// A pattern must match something, so the last is one for README, LICENSE, NOTICE and THIRD_PARTY together.
//
//go:embed analysis internal machine scenarios sim workloads
//go:embed *.go cmd/hpcsim/*.go go.mod go.sum [RLNT][EIOH][ACTI]*
var source embed.FS
