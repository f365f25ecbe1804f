package scenario

import "fmt"

func (p *Point) rejectIfMoreHops(hops float64) {
	if limit := p.Platform.Spec.MaxPacketHops; hops > limit {
		p.keys.Reject(p.keys.FirstGiven("model.max_packet_hops", "model.network"),
			fmt.Sprintf("does not allow this run: it needs an estimated %.3g packet-hops, and model.max_packet_hops is %.3g", hops, limit),
			`use model.network = "auto", move less data, or raise machine.packet_size or that limit; a core does 1 to 3 million packet-hops a second`)
	}
}

// PacketHops returns the estimate for a point, which is 0 unless it runs under the packet model.
func (p *Plan) PacketHops(point int) float64 { return p.points[point].packetHops }
