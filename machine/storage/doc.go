// Package storage models the way from a node to a disk: the Blue Gene's bridges,
// I/O nodes and GPFS, or the Cray's LNET routers and Lustre. File traffic
// crosses the machine's network and contends with messages there.
//
// A [Config] describes the storage and never changes. A [System] is its state
// in one run, and holds the files.
//
// Opening a file is free and nothing is cached: there is no metadata server,
// read-ahead or write-behind.
package storage
