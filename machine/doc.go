// Package machine holds what every networked machine offers: a topology with
// routes, the timing of transfers across it, and the placement of a job on it.
//
// A [Topology] and a [Job] never change, so runs may share them. A [Network] is
// the state of one run. Its [NetworkModel] decides how transfers share what
// they cross, and only the [PacketModel] has finite buffers and virtual channels
// in the routers. Caches are not modelled.
//
// # Writing a topology
//
// Implement [Topology], and test it with machinetest.Check. The rest is
// optional: [Spreader] for adaptive routing, [Grid] and [Hierarchy] for addresses,
// the methods that [ComputeNodes] and [RouterName] look for, and [Uniform],
// [Funnel] and [DistanceSummer], which make large runs faster.
package machine
