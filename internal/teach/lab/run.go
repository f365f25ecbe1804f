package lab

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"time"

	"hpcsim/internal/teach/sandbox"
	"hpcsim/sim"
)

const largestBody = 256 * sim.KiB

// run answers with a line of JSON for each event. Closing the connection cancels it.
func (s *server) run(w http.ResponseWriter, r *http.Request) {
	request, k, ok := readRequest(w, r)
	if !ok {
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	if line := s.answers.find(k); line != nil {
		send(w, line)
		return
	}
	ticket := s.queue.join()
	if ticket == nil {
		w.Header().Set("Retry-After", "2")
		refuse(w, http.StatusServiceUnavailable, busy, "the lab is busy, and its queue is full", "try again in a few seconds")
		return
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{}) // which would end a long wait
	// The browser is written to from here, so that a slow one holds up no worker.
	news, last := make(chan sandbox.Event, 1), make(chan []byte, 1)
	go func() {
		defer close(news)
		defer ticket.leave()
		last <- s.answer(r.Context(), ticket, request, k, func(event sandbox.Event) {
			select {
			case <-news: // it is out of date
			default:
			}
			news <- event
		})
	}()
	for event := range news {
		send(w, lineOf(event))
	}
	send(w, <-last)
}

func (s *server) answer(ctx context.Context, t *ticket, request sandbox.Request, k key, report func(sandbox.Event)) []byte {
	if !t.wait(ctx, func(place int) {
		report(sandbox.Event{State: sandbox.Queued, Text: fmt.Sprintf("number %d in the queue", place)})
	}) {
		return nil
	} else if line := s.answers.find(k); line != nil {
		return line
	}
	report(sandbox.Event{State: sandbox.Running})
	event := sandbox.Run(ctx, request, s.Limits, report)
	line := lineOf(event)
	if event.State == sandbox.Done {
		s.answers.keep(k, line)
	}
	return line
}

func readRequest(w http.ResponseWriter, r *http.Request) (request sandbox.Request, k key, ok bool) {
	const form = `send {"scenario": "…"} as application/json`
	// Another site's page cannot send this type without asking first.
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		refuse(w, http.StatusUnsupportedMediaType, refused, "the request is not JSON", form)
		return request, k, false
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(largestBody)))
	if errors.As(err, new(*http.MaxBytesError)) {
		refuse(w, http.StatusRequestEntityTooLarge, sandbox.TooLarge, fmt.Sprintf("the scenario is longer than the %v that this lab allows", largestBody),
			"shorten it, or run it on your own computer")
		return request, k, false
	} else if err = errors.Join(err, json.Unmarshal(body, &request)); err != nil {
		refuse(w, http.StatusBadRequest, refused, "the request cannot be read: "+err.Error(), form)
		return request, k, false
	}
	return request, sha256.Sum256(body), true
}

func lineOf(event sandbox.Event) []byte {
	line, _ := json.Marshal(event) // it has been JSON before, or is only text
	return append(line, '\n')
}

// send ignores errors, since they end the request's context.
func send(w http.ResponseWriter, line []byte) {
	controller := http.NewResponseController(w)
	_ = controller.SetWriteDeadline(time.Now().Add(patience))
	_, _ = w.Write(line)
	_ = controller.Flush()
}
