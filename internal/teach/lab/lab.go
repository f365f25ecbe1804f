// Package lab serves the page on which a class runs lessons and scenarios.
package lab

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"mime"
	"net"
	"net/http"
	"time"

	"hpcsim/internal/teach/lesson"
	"hpcsim/internal/teach/sandbox"
	"hpcsim/workloads"
)

//go:embed web
var web embed.FS

// Options say what a lab offers, and to whom.
type Options struct {
	Lessons []lesson.Lesson
	Kinds   []workloads.Kind
	// Hosts are the names that it answers to, besides localhost.
	Hosts []string
	// Workers requests run at once, and Queue more may wait.
	Workers, Queue int
	Limits         sandbox.Limits
}

type server struct {
	Options
	isShared bool // with other computers
	queue    queue
	answers  answers
}

// Serve answers until ctx ends, which also ends every run.
func Serve(ctx context.Context, listener net.Listener, o Options) error {
	s := &server{Options: o, queue: queue{workers: o.Workers, mostWaiting: o.Queue}, answers: answers{lines: map[key][]byte{}}}
	s.isShared = !listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	service := &http.Server{
		Handler:     s.guard(s.routes()),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer context.AfterFunc(ctx, func() { service.Close() })()
	if err := service.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// patience is how long a browser may take to send a request or to take an answer.
const patience = 30 * time.Second

func (s *server) routes() http.Handler {
	// The Windows registry can give these wrong types, which browsers then refuse.
	_ = mime.AddExtensionType(".js", "text/javascript")
	_ = mime.AddExtensionType(".css", "text/css")
	files, _ := fs.Sub(web, "web")
	catalogue, routes := newCatalogue(s.Options), http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.HandleFunc("GET /api/catalogue", catalogue.list)
	routes.HandleFunc("GET /api/lessons/{name}", catalogue.lesson)
	routes.HandleFunc("GET /api/scenarios/{name}", catalogue.scenario)
	routes.HandleFunc("POST /api/run", s.run)
	return routes
}

// The states of a request that never joins the queue.
const (
	busy    sandbox.State = "busy"
	refused sandbox.State = "refused"
)

func refuse(w http.ResponseWriter, status int, state sandbox.State, message, remedy string) {
	reply(w, status, sandbox.Event{State: state, Problems: []sandbox.Problem{{Message: message, Remedy: remedy}}})
}

func reply[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // if the browser has gone, nobody is left to tell
}
