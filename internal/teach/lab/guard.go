package lab

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard refuses what another site's page could make a student's browser send.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-cache")
		switch {
		case !s.expects(r.Host):
			refuse(w, http.StatusForbidden, refused, "the lab does not answer to this host name", "use the address that it printed, or start it with --allow-host NAME")
		case isFromAnotherSite(r):
			refuse(w, http.StatusForbidden, refused, "the request comes from another site", "open the lab's own page")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// expects keeps out a name that a stranger has pointed at this computer. An address cannot be pointed anywhere.
func (s *server) expects(host string) bool {
	name := withoutPort(host)
	if address, err := netip.ParseAddr(name); err == nil && (address.IsLoopback() || s.isShared) {
		return true
	}
	return slices.ContainsFunc(append([]string{"localhost"}, s.Hosts...), func(allowed string) bool { return strings.EqualFold(withoutPort(allowed), name) })
}

func withoutPort(host string) string {
	return strings.TrimSuffix((&url.URL{Host: host}).Hostname(), ".")
}

// isFromAnotherSite lets a link lead to the page. Unlike http.CrossOriginProtection, it covers reading too.
func isFromAnotherSite(r *http.Request) bool {
	if r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Mode") == "navigate" {
		return false
	} else if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return err != nil || origin.String() != "" && !strings.EqualFold(origin.Host, r.Host)
}
