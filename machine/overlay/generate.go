package overlay

import (
	"errors"
	"fmt"
	"strings"

	"hpcsim/sim"
)

// Generate builds a tree from a specification in the forms of MRNet's generator:
//
//	flat       the front end alone
//	b:16^2     balanced: two levels below the root, with fan-out 16
//	b:4x32     balanced, with a fan-out for each level from the root down
//	k:12@374   k-nomial, with 374 processes in all
//	g:3:0,2x4  generic: for each level, the children of each process from the left; 2x4 is 4,4
func Generate(specification string) (*Tree, error) {
	form, body, _ := strings.Cut(strings.ToLower(strings.Join(strings.Fields(specification), "")), ":")
	t := Flat()
	var err error
	switch {
	case form == "flat" && body == "":
	case form == "b":
		err = t.growBalanced(body)
	case form == "k":
		err = t.growKNomial(body)
	case form == "g":
		err = t.growGeneric(body)
	default:
		err = errors.New("it is none of the forms flat, b, k and g")
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// numbers reads whole numbers, of at least least, between separators.
func numbers(text, separator string, least int) (list []int, err error) {
	for word := range strings.SplitSeq(text, separator) {
		n, err := sim.ParseCount(word)
		if err != nil || n < least {
			return nil, fmt.Errorf("%q is not a whole number of at least %d", word, least)
		}
		list = append(list, n)
	}
	return list, nil
}

func (t *Tree) growBalanced(body string) error {
	separator := "x"
	if strings.Contains(body, "^") {
		separator = "^"
	}
	fanOuts, err := numbers(body, separator, 1)
	if err != nil {
		return err
	}
	depth := len(fanOuts)
	if separator == "^" {
		if depth != 2 {
			return errors.New("it needs one fan-out and one depth, as in b:16^2")
		}
		fanOuts, depth = fanOuts[:1], fanOuts[1]
	}
	for process := 0; process < t.Processes() && t.depths[process] < depth; process++ {
		if err := t.grow(process, fanOuts[t.depths[process]%len(fanOuts)]); err != nil {
			return err
		}
	}
	return nil
}

// growKNomial works in rounds, in each of which every process there is gains k-1 children.
func (t *Tree) growKNomial(body string) error {
	list, err := numbers(body, "@", 1)
	if err != nil {
		return err
	} else if len(list) != 2 || list[0] < 2 {
		return errors.New("it needs a k of at least 2 and the number of processes, as in k:2@8")
	}
	for k, total := list[0], list[1]; t.Processes() < total; {
		for process := range t.Processes() {
			if err := t.grow(process, min(k-1, total-t.Processes())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Tree) growGeneric(body string) error {
	next := 0
	for level, text := range strings.Split(body, ":") {
		end := t.Processes()
		width := end - next
		for item := range strings.SplitSeq(text, ",") {
			list, err := numbers(item, "x", 0)
			if len(list) == 1 {
				list = []int{1, list[0]}
			}
			switch {
			case err != nil:
				return err
			case len(list) != 2:
				return fmt.Errorf("%q is neither a number nor copies of one, as in 4x8", item)
			case list[0] > end-next:
				return fmt.Errorf("level %d has more numbers than its %d processes", level+1, width)
			}
			for range list[0] {
				if err := t.grow(next, list[1]); err != nil {
					return err
				}
				next++
			}
		}
		next = end
	}
	return nil
}
