package dragonfly

// globalWiring places the blue links. Those between two groups come in bundles,
// each of which joins one router of either group, its gateways.
type globalWiring struct {
	links, bundles int
	gateways       [][]place // by peer, then by bundle; the group is left 0
	reach          [][]reach // by peer, then by router within the group
	slots          int
}

// reach is the bundles whose gateways are no hops, and at most one hop, from a router. The rest are two hops away.
type reach struct{ here, near uint64 }

const maxBundles = 64

// The shape and the links for which Theta's wiring is known.
const (
	xcChassis   = 6
	xcRouters   = 16
	xcBlueLinks = 48
)

func hasXCGroups(c Config) bool { return c.Chassis == xcChassis && c.Routers == xcRouters }

// usualBlueLinks is Theta's number for its groups, and otherwise about one blue port for each router.
func usualBlueLinks(c Config) int {
	if hasXCGroups(c) {
		return xcBlueLinks
	}
	peers := max(c.Groups-1, 1)
	return (c.Chassis*c.Routers + peers - 1) / peers
}

func newGlobalWiring(c Config) globalWiring {
	routers := c.Chassis * c.Routers
	w := globalWiring{links: c.Blue.Links, bundles: min(c.Blue.Links, routers, maxBundles), slots: c.Routers}
	// An even spread: a peer's bundles are equally far apart, and the next peer's are one router on.
	locate := func(peer, bundle int) int { return (bundle*routers/w.bundles + peer) % routers }
	if hasXCGroups(c) && c.Blue.Links == xcBlueLinks {
		// Theta's rule: two links from each of four neighbouring slots, in every chassis.
		w.bundles = xcBlueLinks / 2
		locate = func(peer, bundle int) int { return bundle/4*xcRouters + 4*(peer%4) + bundle%4 }
	}
	for peer := range c.Groups - 1 {
		gateways, reaches := make([]place, w.bundles), make([]reach, routers)
		for bundle := range gateways {
			at := locate(peer, bundle)
			gateway := place{0, at / c.Routers, at % c.Routers}
			gateways[bundle] = gateway
			reaches[at].here |= 1 << bundle
			for slot := range c.Routers {
				reaches[gateway.chassis*c.Routers+slot].near |= 1 << bundle
			}
			for chassis := range c.Chassis {
				reaches[chassis*c.Routers+gateway.slot].near |= 1 << bundle
			}
		}
		w.gateways, w.reach = append(w.gateways, gateways), append(w.reach, reaches)
	}
	return w
}

// peerIndex numbers the other groups from 0, as seen from one.
func peerIndex(group, other int) int {
	if other > group {
		return other - 1
	}
	return other
}

func (w *globalWiring) gateway(group, other, bundle int) place {
	p := w.gateways[peerIndex(group, other)][bundle]
	p.group = group
	return p
}

func (w *globalWiring) cables(bundle int) int { return (w.links + w.bundles - 1 - bundle) / w.bundles }

// shortest returns the hops of the shortest routes over one blue link, and the bundles that give them.
func (w *globalWiring) shortest(from, to place) (hops int, bundles uint64) {
	a := w.reach[peerIndex(from.group, to.group)][from.chassis*w.slots+from.slot]
	b := w.reach[peerIndex(to.group, from.group)][to.chassis*w.slots+to.slot]
	for local, set := range [...]uint64{
		a.here & b.here,
		a.here&b.near | a.near&b.here,
		a.here | b.here | a.near&b.near,
		a.near | b.near,
	} {
		if set != 0 {
			return 1 + local, set
		}
	}
	return 5, ^uint64(0) >> (maxBundles - w.bundles)
}
