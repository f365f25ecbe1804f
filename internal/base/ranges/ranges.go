// Package ranges writes many numbers in few words.
package ranges

import (
	"fmt"
	"strings"
)

// Format writes numbers briefly for a message, as in "0-5, 8, 10-12, …".
func Format(ids []int) string {
	const maxRanges = 6
	var ranges []string
	for start := 0; start < len(ids); {
		if len(ranges) == maxRanges {
			ranges = append(ranges, "…")
			break
		}
		end := start
		for end+1 < len(ids) && ids[end+1] == ids[end]+1 {
			end++
		}
		if end == start {
			ranges = append(ranges, fmt.Sprint(ids[start]))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", ids[start], ids[end]))
		}
		start = end + 1
	}
	return strings.Join(ranges, ", ")
}
