package chart

// A Section is a part of a report that does not follow from its study's own runs.
type Section struct {
	Title    string
	Findings []string
	Figures  []Figure
	// Details need a font of fixed width.
	Details string
}
