package table

import (
	"strconv"
	"strings"
)

// Text makes a user's text into a cell that a spreadsheet will not run as a formula, in UTF-8.
func Text(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	_, notNumber := strconv.ParseFloat(text, 64)
	if trimmed := strings.TrimSpace(text); notNumber != nil && trimmed != "" && strings.ContainsAny(trimmed[:1], "=+-@") {
		return "'" + text
	}
	return text
}

// Number writes a cell at full precision.
func Number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
