//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

type firefox struct {
	*marionette
	downloads string
}

// preferences have it pick a free port, look up no host, save files without a question, and read userChrome.css.
const preferences = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", %q);
user_pref("browser.download.alwaysOpenPanel", false);
user_pref("toolkit.legacyUserProfileCustomizations.stylesheets", true);
`

// withoutToolbars lets the window be as narrow as a phone, and gives all of it to the page.
const withoutToolbars = `:root { min-width: 0 !important; } #navigator-toolbox { display: none !important; }`

func startFirefox(t *testing.T) firefox {
	profile, downloads := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), fmt.Appendf(nil, preferences, downloads), 0o666))
	require.NoError(t, os.Mkdir(filepath.Join(profile, "chrome"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(profile, "chrome", "userChrome.css"), []byte(withoutToolbars), 0o666))
	program := "firefox-esr"
	if _, err := exec.LookPath(program); err != nil {
		program = "firefox"
	}
	process := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	require.NoError(t, process.Start())
	f := firefox{downloads: downloads}
	t.Cleanup(func() {
		// Killed, it leaves processes that write to its profile while that is being removed.
		if f.marionette == nil || f.do("Marionette:Quit", "{}") != nil {
			_ = process.Process.Kill()
		}
		_ = process.Wait()
	})
	var port []byte
	require.Eventually(t, func() bool {
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		return len(port) > 0
	}, 3*time.Minute, 50*time.Millisecond, "Firefox does not listen")
	var err error
	f.marionette, err = dialMarionette("127.0.0.1:" + strings.TrimSpace(string(port)))
	require.NoError(t, err)
	require.NoError(t, f.do("WebDriver:NewSession", "{}"))
	return f
}

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text) // any text can be
	return encoded
}

func (f firefox) Navigate(url string) error {
	return f.do("WebDriver:Navigate", fmt.Sprintf(`{"url": %s}`, quoted(url)))
}

func (f firefox) Reload() error     { return f.do("WebDriver:Refresh", "{}") }
func (f firefox) Downloads() string { return f.downloads }

func (f firefox) Evaluate(expression string) (json.RawMessage, error) {
	return f.call("WebDriver:ExecuteScript", fmt.Sprintf(`{"script": %s, "args": []}`, quoted("return ("+expression+")")))
}

// webDriverKeys has the codes of the WebDriver standard.
var webDriverKeys = strings.NewReplacer(kb.Tab, "\ue004", kb.Enter, "\ue006", "\n", "\ue006", kb.End, "\ue010", kb.Home, "\ue011",
	kb.ArrowLeft, "\ue012", kb.ArrowUp, "\ue013", kb.ArrowRight, "\ue014", kb.ArrowDown, "\ue015")

func (f firefox) Type(keys string) error {
	var actions []string
	for _, key := range webDriverKeys.Replace(keys) {
		actions = append(actions, fmt.Sprintf(`{"type": "keyDown", "value": %s}, {"type": "keyUp", "value": %[1]s}`, quoted(string(key))))
	}
	return f.do("WebDriver:PerformActions", fmt.Sprintf(`{"actions": [{"type": "key", "id": "keyboard", "actions": [%s]}]}`, strings.Join(actions, ",")))
}

func (f firefox) Resize(width, height int) error {
	return f.do("WebDriver:SetWindowRect", fmt.Sprintf(`{"width": %d, "height": %d}`, width, height))
}

func (f firefox) Screenshot(whole bool) (picture []byte, err error) {
	encoded, err := f.call("WebDriver:TakeScreenshot", fmt.Sprintf(`{"full": %t}`, whole))
	if err == nil {
		err = json.Unmarshal(encoded, &picture)
	}
	return picture, err
}
