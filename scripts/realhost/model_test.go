//go:build realhost

package realhost

import (
	"cmp"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// step is the model's answer to one turn. In Text and Shell, {n} is the turn's number.
type step struct {
	Text, Thinking string
	// Shell calls the host's shell tool. Tool and Input call any other.
	Shell string
	Tool  string
	Input object
	// Cached is reported as tokens read from the cache, in Anthropic's format. Enough of them fill the context.
	Cached int
	// Status answers with an HTTP error instead. Body replaces the usual error text.
	Status int
	Body   string
	Header map[string]string
	// The answer waits for Sleep, and until Hold is released or the host hangs up.
	Sleep time.Duration
	Hold  gate
}

// gate holds a step back, so that a test can act while the host is busy.
type gate chan struct{}

func (g gate) release() { close(g) }

// turn is one request that the model was sent.
type turn struct {
	// Body is the request as it came.
	Body string
	// Sent is all that the host and the user said in its history, tool results included, and Latest
	// the part that follows the model's own last message.
	Sent, Latest string
	// Replies counts the model's own messages in the history.
	Replies int
}

// script answers turns in order. The last step repeats, or with cycle the whole list.
type script struct {
	marker string
	steps  []step
	cycle  bool
	next   int
}

func (s *script) take() step {
	i := min(s.next, len(s.steps)-1)
	if s.cycle {
		i = s.next % len(s.steps)
	}
	s.next++
	return s.steps[i]
}

// model is a scripted model server that speaks all the hosts' wire formats.
type model struct {
	url    string
	mu     sync.Mutex
	main   script
	asides []*script
	seen   []turn
	// reviews answers the requests of reviewers, and reviewed holds them. They are not turns.
	reviews  script
	reviewed []turn
	// withoutTools answers the side requests, such as for a title.
	withoutTools string
}

// script sets the answers from the next turn on. The last one repeats.
func (m *model) script(steps ...step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.main = script{steps: steps}
}

// cycle is script with the whole list repeating.
func (m *model) cycle(steps ...step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.main = script{steps: steps, cycle: true}
}

// aside answers the requests whose Sent has marker, such as a subagent's. They are not turns.
func (m *model) aside(marker string, steps ...step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asides = append(m.asides, &script{marker: marker, steps: steps})
}

// review sets the answers to reviewers. In a step, {project} and {diff} are the paths that the prompt names.
func (m *model) review(steps ...step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reviews = script{steps: steps}
}

func (m *model) answerWithoutTools(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.withoutTools = text
}

// reviewTurns returns the reviewers' requests so far.
func (m *model) reviewTurns() []turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.reviewed)
}

func (m *model) answerReviewer(asked turn) step {
	m.reviewed = append(m.reviewed, asked)
	_, project, _ := strings.Cut(asked.Sent, "The project is in ")
	project, _, _ = strings.Cut(project, "\n")
	diff := regexp.MustCompile(`too large to show.*\n.*\n(.*)|$`).FindStringSubmatch(asked.Sent)[1]
	fill := strings.NewReplacer("{project}", project, "{diff}", diff).Replace
	s := m.reviews.take()
	s.Text, s.Shell = fill(s.Text), fill(s.Shell)
	s.Input, _ = gjson.Parse(fill(encode(s.Input))).Value().(object)
	return s
}

// turns returns the requests so far, held ones included.
func (m *model) turns() []turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.seen)
}

func (m *model) answer(body string) step {
	request := gjson.Parse(body)
	// Titles and summaries are asked for without tools, or with an output schema.
	isTurn := len(request.Get("tools").Array()) > 0 && !request.Get("text.format").Exists()
	asked := readTurn(request)
	m.mu.Lock()
	defer m.mu.Unlock()
	if request.Get("tools.#").Int() > 0 && strings.Contains(asked.Sent, "You are reviewing another agent's work") {
		return m.answerReviewer(asked)
	}
	if !isTurn {
		return step{Text: cmp.Or(m.withoutTools, `{"title":"title"}`)}
	}
	for _, aside := range m.asides {
		if strings.Contains(asked.Sent, aside.marker) {
			return aside.take()
		}
	}
	m.seen = append(m.seen, asked)
	s, number := m.main.take(), strconv.Itoa(len(m.seen))
	s.Text, s.Shell = strings.ReplaceAll(s.Text, "{n}", number), strings.ReplaceAll(s.Shell, "{n}", number)
	return s
}

func readTurn(request gjson.Result) turn {
	asked := turn{Body: request.Raw}
	var sent strings.Builder
	latest := 0
	for _, key := range []string{"messages", "input", "contents"} {
		for _, message := range request.Get(key).Array() {
			if role := message.Get("role").Str; role == "assistant" || role == "model" || message.Get("type").Str == "function_call" {
				asked.Replies++
				latest = sent.Len()
				continue
			}
			writeStrings(&sent, message)
		}
	}
	asked.Sent, asked.Latest = sent.String(), sent.String()[latest:]
	return asked
}

func writeStrings(out *strings.Builder, value gjson.Result) {
	switch value.Type {
	case gjson.String:
		out.WriteString(value.Str + "\n")
	case gjson.JSON:
		value.ForEach(func(key, inner gjson.Result) bool {
			if key.Str != "type" && key.Str != "role" {
				writeStrings(out, inner)
			}
			return true
		})
	}
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	// A host that was interrupted has hung up, so a failed write is no fault.
	send := func(text string) { _, _ = io.WriteString(w, text) }
	speak := wireFormat(r.URL.Path)
	switch {
	case r.Method != http.MethodPost:
		send(`{"data":[],"models":[]}`)
		return
	case strings.Contains(r.URL.Path, "count_tokens") || strings.Contains(r.URL.Path, "countTokens"):
		send(`{"input_tokens":100,"totalTokens":100}`)
		return
	case speak == nil: // Gemini CLI's side questions
		send(encode(geminiAnswer([]object{{"text": `{"next_speaker":"user","reasoning":"-","unproductive_state_confidence":0}`}})))
		return
	}

	s := m.answer(string(body))
	if s.Hold != nil {
		select {
		case <-s.Hold:
		case <-r.Context().Done():
		}
	}
	select {
	case <-time.After(s.Sleep):
	case <-r.Context().Done():
	}
	for name, value := range s.Header {
		w.Header().Set(name, value)
	}
	if s.Status != 0 {
		w.WriteHeader(s.Status)
		send(s.failure())
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send(speak(gjson.GetBytes(body, "model").Str, s))
}

func (s step) failure() string {
	if s.Body != "" {
		return s.Body
	}
	kind := "api_error"
	if s.Status == http.StatusTooManyRequests {
		kind = "rate_limit_error"
	}
	return encode(object{"type": "error", "error": object{"type": kind, "code": s.Status, "message": "scripted failure"}})
}
