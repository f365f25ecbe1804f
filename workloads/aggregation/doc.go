// Package aggregation is TAPIOCA's two-phase I/O, as a library over the
// simulated MPI, and the workload that drives it.
//
// Ranks [Declare] what they will write or read. The library cuts the file into
// blocks of one buffer each, deals the blocks to partitions, and has each
// partition's members elect an aggregator by a [Strategy]. Data then moves to the
// aggregators by one-sided puts, a round at a time, and each aggregator writes
// one buffer while its other one fills.
//
// The elections follow the published code exactly. Planning and the pipeline
// are reconstructed from its interface and its README.
package aggregation
