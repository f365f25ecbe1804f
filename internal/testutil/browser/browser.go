//go:build browser

// Package browser drives Chromium or Firefox for the tests of pages.
package browser

import (
	"encoding/json"
	"testing"
)

// A Browser has one tab, and ends with its test.
type Browser interface {
	// Navigate returns once the page has loaded.
	Navigate(url string) error
	Reload() error
	// Evaluate returns the value of an expression of JavaScript, as JSON.
	Evaluate(expression string) (json.RawMessage, error)
	// Type presses keys, as chromedp/kb writes them.
	Type(keys string) error
	// Resize sets the size of the page's window, in CSS pixels.
	Resize(width, height int) error
	// Screenshot returns a PNG of the window, or of the whole page.
	Screenshot(whole bool) ([]byte, error)
	// Downloads returns the folder in which it saves files.
	Downloads() string
}

// Each runs a subtest in each browser, one after the other.
func Each(t *testing.T, test func(*testing.T, Browser)) {
	t.Run("chromium", func(t *testing.T) { test(t, startChromium(t)) })
	t.Run("firefox", func(t *testing.T) { test(t, startFirefox(t)) })
}
