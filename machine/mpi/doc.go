// Package mpi is the MPI of a simulated machine. A rank is an ordinary blocking
// function that is given its world communicator. Its messages and collectives
// really happen, and take the virtual time that the network gives them.
//
// # Values
//
// A message is any Go value without pointers. Its wire size is that of its numbers, strings,
// slices, maps and fields, without padding; an int is 8 bytes. Slices and maps
// are copied, so the sender may reuse them at once. A type with a WireSize
// method states its own size and is passed as it is. [Sized] gives a small
// value a large size, for data that no code looks at.
//
// # Errors
//
// As under MPI's default handler, misuse ends the run: a rank out of range, a
// value of the wrong type, ranks that disagree on a collective, a message that
// is never received, a receive that is never matched, a lock that is never given
// up. [World.Run] returns the error, with the rank and the time.
//
// # Matching
//
// A wildcard receive or a probe gets the message that arrives first, though none
// overtakes an earlier one from the same rank. Above the eager limit, a message
// counts as arrived when its announcement has.
//
// # Windows
//
// A [Window] is accessed between fences, under locks that are messages and queue
// at their target, or between a start and a complete that match the target's post.
// [Accumulate] and its relatives are atomic and in order. An [Access] takes the
// same time, on memory that the caller keeps itself.
//
// # Millions of ranks
//
// [World.RunSteps] runs ranks that have a state in place of a stack, in a quarter of the memory.
//
// # Not modelled
//
// There are no derived datatypes, buffered or ready sends, or cancelling of sends.
// Unexpected messages take no memory, and nothing need be freed.
package mpi
