package perlink

import "hpcsim/internal/base/prefetch"

// A use is one transfer's work for one resource.
type use struct {
	*resource
	// share is of the transfer's size.
	share, weight      float64
	mark               float64
	period             uint32
	kind               kind
	startsPath, served bool
}

// appendUse fills in the use where it lies. Copying one that has just been built stalls the processor.
func appendUse(uses []use, r *resource, share float64, k kind) []use {
	uses = append(uses, use{})
	u := &uses[len(uses)-1]
	u.resource, u.share, u.kind = r, share, k
	return uses
}

// left returns the bytes that the resource has yet to serve.
func (u *use) left(m *model) float64 {
	if u.served {
		return 0
	} else if s := m.catchUp(u.resource); s != nil && u.period == u.resource.period && u.mark > s.served {
		return (u.mark - s.served) * u.weight
	}
	u.served = true
	return 0
}

// takeBack relieves the resource of the bytes that are left, and returns them.
func (u *use) takeBack(m *model) float64 {
	left := u.left(m)
	if left > 0 {
		u.sharing.takeBack(u.mark, u.weight, left)
		u.served = true
	}
	return left
}

// slowest returns the use that is likely to be served last and the picoseconds until then, or nil if all have been.
func (m *model) slowest(uses []use) (last *use, picoseconds float64) {
	warmUses(uses, 1)
	for i := range uses {
		if u := &uses[i]; u.left(m) > 0 {
			if needs := (u.mark - u.sharing.served) * u.resource.weight * u.perByte; needs >= picoseconds {
				last, picoseconds = u, needs
			}
		}
	}
	return last, picoseconds
}

// warmUses prefetches the resources that have work left, or at depth 1 their sharings.
func warmUses(uses []use, depth int) {
	for i := range uses {
		if u := &uses[i]; !u.served && depth == 0 {
			prefetch.Line(u.resource)
		} else if !u.served {
			prefetch.Object(u.sharing)
		}
	}
}
