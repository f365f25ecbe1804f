// Package overlay is a tree of processes in the manner of MRNet, on which a
// tool gathers from and multicasts to the ranks of a job.
//
// The front end is the root, communication processes are the other nodes of the
// [Tree], and the job's ranks attach below its leaves as back ends. A [Stream]
// joins the front end to a [Communicator] of back ends. Packets going down are
// copied to each child. Packets going up pass a synchronisation filter and then
// a transformation [Filter] at every process, which cost that process's time.
//
// Each process has one core, and an edge carries one packet at a time. The
// failure and recovery of processes are not modelled.
package overlay
