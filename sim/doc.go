// Package sim is the discrete-event kernel: virtual time, an event queue,
// blocking processes, random streams and units. It knows nothing of machines.
//
// # Time
//
// [Time] is a whole number of picoseconds, which lasts 106 days. The clock
// moves only from one event to the next, never with the host's clock. Events of
// one instant fire in the order they were scheduled, so a run always gives the
// same result.
//
// # Processes
//
// A [Process] is an ordinary Go function that may block. Processes are
// coroutines: exactly one runs at a time, and its code takes no virtual time
// unless it says so with [Process.Sleep] or [Process.Charge]. They need no
// locks to share memory.
//
// # Endings
//
// [Engine.Run] returns when no event is left. If processes are still blocked
// then, the error is a [DeadlockError]. A panic in a process becomes a
// [PanicError]. However a run ends, every process is unwound, so no goroutine
// outlives it. [Engine.RunUntil] pauses a run at a given time instead. An Engine holds all the state of its run; many may run at once.
package sim
