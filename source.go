package hpcsim

import "embed"

// source is what `hpcsim new` copies into a user's module, since the path hpcsim cannot be fetched.
//
// Folders are taken whole, so that new packages and their embedded files come along. They are named one by one
// because a wildcard would break the build as soon as someone made a module of their own in a clone.
//
//go:embed analysis internal machine scenarios sim workloads
//go:embed *.go cmd/hpcsim/*.go go.mod go.sum README.md LICENSE THIRD_PARTY_NOTICES.md
var source embed.FS
