// Package flow shares the capacity of links among transfers by max-min
// fairness. It knows no topology: a flow is a size and the links it uses. There
// are no packets, queues or priorities, and a new rate takes hold at once.
//
// # The solver
//
// An allocation is max-min fair exactly when every flow has a bottleneck: a
// full link on which no flow is faster. The solver keeps each flow's
// bottleneck, and after the arrivals and departures of an instant it repairs
// only the links where that condition broke.
//
// Flows with the same bottleneck have the same rate, so they form a group with
// one rate and one counter of bytes served. A change of rate touches no flow.
//
// A link that only one flow crosses is left out, as long as it cannot be that flow's bottleneck.
//
// Flows that start in lockstep on idle links need none of that, until another disturbs them.
package flow
