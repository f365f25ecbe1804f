package record

import "slices"

// A Map is a picture of a machine or a tree, on a grid whose y runs downwards.
type Map struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Caption string `json:"caption"`
	// Lead is a sentence or two on what limits the run.
	Lead   string  `json:"lead,omitempty"`
	Cells  []Cell  `json:"cells"`
	Edges  []Edge  `json:"edges,omitempty"`
	Labels []Label `json:"labels,omitempty"`
	// Strips are the resources that are no links of the topology, the busiest class first.
	Strips []Strip `json:"strips,omitempty"`
	// Links are for finding one by its name. They are those that were used or have a fault, the busiest first.
	Links []Link `json:"links,omitempty"`
	// PointsOutLink says that the first link is the busiest of all resources, and busy enough to matter.
	PointsOutLink bool `json:"points_out_link,omitempty"`
	// MoreLinks counts those for which there was no room.
	MoreLinks int `json:"more_links,omitempty"`
}

// IsIdle reports whether a map has neither a load over time nor a fault to show.
func (m Map) IsIdle() bool {
	return m.Strips == nil && m.Links == nil && !slices.ContainsFunc(m.Cells, func(c Cell) bool { return c.Load != nil || c.SlowNode })
}

// The faults of a cell, an edge or a link.
const (
	Down = "down"
	Slow = "slow"
)

// A Cell is a router, a DPU, a process or another resource, or the busiest of several.
type Cell struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Name   string  `json:"name,omitempty"`
	Busy   float64 `json:"busy_share"`
	Load   []byte  `json:"load_percent,omitempty"`
	Unused bool    `json:"unused,omitempty"`
	// Cable says that it stands for a link, where there are too many for lines.
	Cable bool `json:"cable,omitempty"`
	// Aggregator and Gateway mark a cell that has one: a bridge or an LNET router.
	Aggregator bool `json:"aggregator,omitempty"`
	Gateway    bool `json:"gateway,omitempty"`
	SlowNode   bool `json:"slow_node,omitempty"`
	// HasLimit says that the resource which limits the run belongs to one of its nodes.
	HasLimit bool `json:"has_limit,omitempty"`
	// Fault, on a router, is that of one of its links that is not drawn.
	Fault string `json:"fault,omitempty"`
}

// An Edge joins two cells.
type Edge struct {
	From  int     `json:"from"`
	To    int     `json:"to"`
	Busy  float64 `json:"busy_share"`
	Load  []byte  `json:"load_percent,omitempty"`
	Fault string  `json:"fault,omitempty"`
}

// A Label names a part of a map, above whose first cell it stands.
type Label struct {
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
	Text string  `json:"text"`
}

// A Strip is the resources of one class that were used or have a fault, in the order of their numbers.
type Strip struct {
	Class string `json:"class"`
	Count int    `json:"count"`
	Cells []Cell `json:"cells"`
	// Busiest is one of the cells, and IsLimit says that it is the limit of the run.
	Busiest int  `json:"busiest"`
	IsLimit bool `json:"is_limit,omitempty"`
}

// A Link is one direction of a cable, named as the results name it, between the cells of its routers.
type Link struct {
	Name  string  `json:"name"`
	From  int     `json:"from"`
	To    int     `json:"to"`
	Busy  float64 `json:"busy_share"`
	Fault string  `json:"fault,omitempty"`
}

// A Fault makes a part of the machine slow, or at a speed of 0 takes it down. Its class is "link", "node" or that of a server.
type Fault struct {
	Class  string
	Number int
	At     int64
	Speed  float64
}
