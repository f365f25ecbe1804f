package overlay

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"hpcsim/sim/settings"
)

// ParseTopology reads the text of an MRNet topology file, which lists the front
// end and the communication processes. Its errors are [settings.Problems].
func ParseTopology(file, text string) (*Tree, error) {
	p := &topologyParser{file: file, rest: text, line: 1, index: map[name]int{}}
	for p.problem == nil && p.peek() != "" {
		p.statement()
	}
	if p.problem == nil && len(p.nodes) == 0 {
		p.fail(1, "the topology has no processes", syntaxRemedy)
	}
	var t *Tree
	if p.problem == nil {
		t = p.build()
	}
	if p.problem != nil {
		return nil, settings.Problems{*p.problem}
	}
	return t, nil
}

const syntaxRemedy = "write statements like: front:0 => host1:0 host2:0;"

type topologyParser struct {
	file, rest string
	line       int
	problem    *settings.Problem

	nodes []fileNode
	index map[name]int
}

type fileNode struct {
	name
	line     int // where it is named as a child, or else first named
	parent   int // -1 for none
	children []int
}

func (p *topologyParser) fail(line int, message, remedy string) {
	if p.problem == nil {
		p.problem = &settings.Problem{Origin: settings.Origin{File: p.file, Line: line}, Message: message, Remedy: remedy}
	}
}

var (
	tokenPattern = regexp.MustCompile(`^(?s:[A-Za-z0-9][A-Za-z0-9._-]*|=>|@\w{1,40}@|.)`)
	idPattern    = regexp.MustCompile(`^(0|[1-9][0-9]*)$`)
	hostPattern  = regexp.MustCompile(`^[A-Za-z0-9]`)
)

// peek returns the next token, or "" at the end.
func (p *topologyParser) peek() string {
	for p.rest != "" {
		switch p.rest[0] {
		case '\n':
			p.line++
			fallthrough
		case ' ', '\t', '\r':
			p.rest = p.rest[1:]
		case '#':
			comment, _, _ := strings.Cut(p.rest, "\n")
			p.rest = p.rest[len(comment):]
		default:
			return tokenPattern.FindString(p.rest)
		}
	}
	return ""
}

// take consumes the next token if it fits, and otherwise fails with what was expected.
func (p *topologyParser) take(expected string, fits func(string) bool) string {
	lineBefore, token := p.line, p.peek()
	switch {
	case fits(token):
		p.rest = p.rest[len(token):]
	case token == "":
		p.fail(lineBefore, "the topology ends where "+expected+" should be", syntaxRemedy)
	case len(token) > 2 && token[0] == '@':
		p.fail(p.line, token+" is a template's placeholder, not "+expected, "replace each placeholder with a host name")
	default:
		p.fail(p.line, fmt.Sprintf("%.40q stands where %s should be", token, expected), syntaxRemedy)
	}
	return token
}

func is(wanted string) func(string) bool { return func(token string) bool { return token == wanted } }

func (p *topologyParser) node() int {
	host := p.take("a host name", func(token string) bool { return hostPattern.MatchString(token) && !idPattern.MatchString(token) })
	p.take(`the ":" before an id`, is(":"))
	id, err := strconv.ParseUint(p.take("an id (a number without leading zeros)", idPattern.MatchString), 10, 32)
	if err != nil {
		p.fail(p.line, "the id is above 4294967295", "number the processes of a host from 0")
	}
	n := name{host, uint32(id)}
	if _, known := p.index[n]; !known {
		p.index[n], p.nodes = len(p.nodes), append(p.nodes, fileNode{name: n, line: p.line, parent: -1})
	}
	return p.index[n]
}

func (p *topologyParser) statement() {
	parent := p.node()
	if p.peek() == "=>" {
		p.take("", is("=>"))
		for more := true; more && p.problem == nil; more = p.peek() != ";" && p.peek() != "" {
			p.adopt(parent, p.node())
		}
	}
	p.take(`"=>" or ";"`, is(";"))
}

func (p *topologyParser) adopt(parent, child int) {
	c := &p.nodes[child]
	if c.parent >= 0 {
		p.fail(p.line, fmt.Sprintf("%v is a child twice, here and of %v on line %d, which makes a cycle", c.name, p.nodes[c.parent].name, c.line), "give each process one parent")
	}
	c.parent, c.line = parent, p.line
	p.nodes[parent].children = append(p.nodes[parent].children, child)
}

func (p *topologyParser) build() *Tree {
	var order []int // of the file's nodes, by process
	for i, n := range p.nodes {
		if n.parent < 0 && order != nil {
			p.fail(n.line, fmt.Sprintf("the topology has two roots, %v and %v", p.nodes[order[0]].name, n.name), "make one a descendant of the other")
		} else if n.parent < 0 {
			order = []int{i}
		}
	}
	t, reached := Flat(), make([]bool, len(p.nodes))
	for process := 0; process < len(order); process++ {
		n := p.nodes[order[process]]
		if err := t.grow(process, len(n.children)); err != nil {
			p.fail(n.line, err.Error(), "use a smaller tree")
			return nil
		}
		t.names, reached[order[process]], order = append(t.names, n.name), true, append(order, n.children...)
	}
	for i := range p.nodes {
		if !reached[i] && p.problem == nil {
			p.failAtCycle(i)
		}
	}
	return t
}

// failAtCycle climbs from a node that no root reaches. After as many steps as there are nodes it is on the cycle.
func (p *topologyParser) failAtCycle(node int) {
	for range p.nodes {
		node = p.nodes[node].parent
	}
	p.fail(p.nodes[node].line, fmt.Sprintf("%v is its own descendant, which makes a cycle with no root", p.nodes[node].name), "the front end must be nobody's child, and reach every process")
}
