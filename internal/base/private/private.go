// Package private lets hpcsim's public packages call each other without exporting a name, which would be promised for ever.
//
// A public type embeds a Door, under an unexported name, to an unexported type that has the methods:
//
//	type Network struct{ door[privateNetwork] }
//	type privateNetwork struct{ Owner *Network }
//
// Other packages then call private.Of(network).Method(). A user's program cannot, since it cannot import this package.
package private

// A Door takes no room, unless it is the last field.
type Door[Methods any] struct{}

func (Door[Methods]) leadsTo(Methods) {}

// Of returns the methods behind the door of a value.
func Of[Owner interface{ leadsTo(Methods) }, Methods ~struct{ Owner Owner }](owner Owner) Methods {
	return Methods{Owner: owner}
}
