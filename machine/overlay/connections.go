package overlay

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
)

// A Connection is what a back end needs to know to attach.
type Connection struct {
	Rank, Port, LeafRank int32 // ranks as MRNet numbers them
	Host                 string
}

// Connections returns the way to look up each rank's connection. MRNet numbers
// the leaves first and then the other processes, both by the text of their
// names, and the back ends after them. The ports are made up.
func (l *Layout) Connections() func(rank int) Connection {
	const firstPort = 20000
	texts, order, connections := make([]string, l.Processes()), make([]int, l.Processes()), make([]Connection, l.Processes())
	onNode := map[int]uint32{}
	for process, node := range l.nodes {
		n := name{fmt.Sprintf("nid%05d", node), onNode[node]}
		if l.names != nil {
			n = l.names[process]
		}
		texts[process], order[process], connections[process] = n.String(), process, Connection{Port: int32(firstPort + onNode[node]), Host: n.host}
		onNode[node]++
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(min(len(l.children[a]), 1), min(len(l.children[b]), 1)), cmp.Compare(texts[a], texts[b]))
	})
	for rank, process := range order {
		connections[process].LeafRank = int32(rank)
	}
	return func(rank int) Connection {
		c := connections[l.leafOf[rank]]
		c.Rank = int32(l.Processes() + rank)
		return c
	}
}

// WriteConnections writes the file that TAU calls attachBE_connections.
func (l *Layout) WriteConnections(w io.Writer) error {
	out, connectionOf := bufio.NewWriter(w), l.Connections()
	for rank := range l.leafOf {
		c := connectionOf(rank)
		fmt.Fprintln(out, rank, c.Rank, c.Port, c.LeafRank, c.Host)
	}
	return out.Flush()
}
