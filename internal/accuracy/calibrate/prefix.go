package calibrate

import (
	"regexp"
	"strings"
)

var (
	// banner is what begins a line in a benchmark's own output.
	banner = regexp.MustCompile(`#\s*OSU\s+\S+\s.*Test\b|#\s*Benchmarking\s|\bIOR-\d\S*: MPI Coordinated|\bmdtest-\d\S* was launched|#\s*nThread \d|#\s*Using devices`)
	digits = regexp.MustCompile(`\s*\d+`)
)

// stripPrefixes removes what a launcher or a log puts before every line, such as "[1,0]<stdout>:" or a time.
// Whatever stands before a banner is such a prefix for the lines that follow, in which its numbers may differ.
func stripPrefixes(lines []string) []string {
	const longestPrefix, longestBanner = 200, 400
	stripped := make([]string, len(lines))
	var prefix *regexp.Regexp
	for i, line := range lines {
		if at := findBanner(line[:min(len(line), longestPrefix+longestBanner)]); at >= 0 && at <= longestPrefix {
			if prefix = nil; strings.TrimSpace(line[:at]) != "" {
				parts := digits.Split(strings.TrimSpace(line[:at]), -1)
				for j := range parts {
					parts[j] = regexp.QuoteMeta(parts[j])
				}
				prefix, _ = regexp.Compile(`^\s*` + strings.Join(parts, `\s*\d+`))
			}
		}
		if stripped[i] = line; prefix != nil {
			if at := prefix.FindStringIndex(line); at != nil {
				stripped[i] = line[at[1]:]
			}
		}
	}
	return stripped
}

// findBanner spares most lines the pattern.
func findBanner(line string) int {
	if strings.Contains(line, "#") || strings.Contains(line, "IOR-") || strings.Contains(line, "mdtest-") {
		if at := banner.FindStringIndex(line); at != nil {
			return at[0]
		}
	}
	return -1
}
