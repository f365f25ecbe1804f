package lab

import (
	"net/http"
	"slices"
	"sync"

	"hpcsim/internal/teach/lesson"
	"hpcsim/scenarios"
)

// A catalogue is what a student can pick. A built-in scenario is a lesson without a question.
type catalogue struct {
	contents
	lessons   []lesson.Lesson
	scenarios map[string]func() lesson.Lesson
}

type contents struct {
	Lessons   []entry `json:"lessons"`
	Scenarios []entry `json:"scenarios"`
}

type entry struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

func newCatalogue(o Options) *catalogue {
	c := &catalogue{lessons: o.Lessons, scenarios: map[string]func() lesson.Lesson{}}
	for _, l := range o.Lessons {
		c.Lessons = append(c.Lessons, entry{l.Name, l.Title})
	}
	for _, file := range scenarios.Examples.Files() {
		c.Scenarios = append(c.Scenarios, entry{file.Name, file.Summary})
		c.scenarios[file.Name] = sync.OnceValue(func() lesson.Lesson {
			return lesson.Lesson{Name: file.Name, Title: file.Summary, Question: introduction(file.Text), Controls: o.controlsOf(file), Scenario: file.Text, Source: file.Name}
		})
	}
	return c
}

func (c *catalogue) list(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, c.contents) }

func (c *catalogue) lesson(w http.ResponseWriter, r *http.Request) {
	if i := slices.IndexFunc(c.lessons, func(l lesson.Lesson) bool { return l.Name == r.PathValue("name") }); i >= 0 {
		reply(w, http.StatusOK, c.lessons[i])
	} else {
		refuse(w, http.StatusNotFound, refused, "this lab has no such lesson", "pick one from the list")
	}
}

func (c *catalogue) scenario(w http.ResponseWriter, r *http.Request) {
	if open := c.scenarios[r.PathValue("name")]; open != nil {
		reply(w, http.StatusOK, open())
	} else {
		refuse(w, http.StatusNotFound, refused, "this lab has no such scenario", "pick one from the list")
	}
}
