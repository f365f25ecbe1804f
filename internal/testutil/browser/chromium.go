//go:build browser

package browser

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	cdp "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

type chromium struct {
	ctx       context.Context
	downloads string
}

func startChromium(t *testing.T) chromium {
	downloads := t.TempDir()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	t.Cleanup(cancel)
	ctx, closeBrowser := chromedp.NewContext(ctx)
	t.Cleanup(closeBrowser)
	c := chromium{ctx, downloads}
	require.NoError(t, c.Navigate("about:blank"))
	_, err := chromedp.CallBrowser(ctx, cdp.SetDownloadBehavior, cdp.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	require.NoError(t, err)
	return c
}

func (c chromium) Navigate(url string) error { return chromedp.Do(c.ctx, chromedp.Navigate(url)) }
func (c chromium) Reload() error             { return chromedp.Do(c.ctx, chromedp.Reload()) }
func (c chromium) Type(keys string) error    { return chromedp.Do(c.ctx, chromedp.KeyEvent(keys)) }
func (c chromium) Downloads() string         { return c.downloads }

func (c chromium) Evaluate(expression string) (json.RawMessage, error) {
	text, err := chromedp.Run(c.ctx, chromedp.Evaluate[string]("JSON.stringify("+expression+")"))
	return json.RawMessage(text), err
}

func (c chromium) Resize(width, height int) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c chromium) Screenshot(whole bool) ([]byte, error) {
	if whole {
		return chromedp.Run(c.ctx, chromedp.FullScreenshot(100))
	}
	return chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
}
