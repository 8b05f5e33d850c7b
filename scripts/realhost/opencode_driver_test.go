//go:build realhost

package realhost

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// opencodeDriver works OpenCode, or the fork of that name.
func opencodeDriver(name string) driver {
	return driver{
		name:     name,
		open:     func(r *rig) conversation { return serveFork(r, name).session(nil) },
		openLive: func(r *rig) liveConversation { return serveFork(r, name).session(nil) },
	}
}

// configureOpencode sets one value in the user's settings for OpenCode and for its fork.
func configureOpencode(r *rig, path string, value any) {
	r.t.Helper()
	for _, name := range []string{"opencode", "kilo"} {
		r.set(filepath.Join(r.home, ".config", name, name+".json"), path, value)
	}
}

// opencodeServer is `opencode serve`, which the terminal UI is also a client of.
type opencodeServer struct {
	r      *rig
	url    string
	mu     sync.Mutex
	toasts []string
}

// serveOpencode serves the host that the test is about.
func serveOpencode(r *rig) *opencodeServer { return serveFork(r, r.host) }

func serveFork(r *rig, name string) *opencodeServer {
	r.t.Helper()
	// OpenCode's own snapshots of the work tree take most of a turn's time, and bear on nothing here.
	configureOpencode(r, "snapshot", false)
	s := &opencodeServer{r: r}
	p := r.start(r.command(name, "serve", "--port", freePort(r)))
	r.eventually(name+" serve to listen", func() bool {
		s.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+\s`).FindString(p.output())
		return s.url != ""
	})
	s.url = strings.TrimSpace(s.url)
	events, err := http.Get(s.url + "/event")
	r.must(err)
	go func() {
		defer func() { _ = events.Body.Close() }()
		for lines := bufio.NewReader(events.Body); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			if event := gjson.Parse(strings.TrimPrefix(line, "data: ")); event.Get("type").Str == "tui.toast.show" {
				s.mu.Lock()
				s.toasts = append(s.toasts, event.Get("properties.message").Str)
				s.mu.Unlock()
			}
		}
	}()
	return s
}

// freePort finds a port, since OpenCode reads 0 as "try 4096 first", which tests would compete for.
func freePort(r *rig) string {
	r.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	defer func() { _ = listener.Close() }()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	r.must(err)
	return port
}

// request returns the server's answer, whatever its status: a refused command is an HTTP error.
func (s *opencodeServer) request(method, path string, body object) (gjson.Result, error) {
	var content io.Reader
	if body != nil {
		content = strings.NewReader(encode(body))
	}
	request, err := http.NewRequest(method, s.url+path, content)
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	return gjson.ParseBytes(answer), err
}

func (s *opencodeServer) get(path string) gjson.Result {
	s.r.t.Helper()
	answer, err := s.request(http.MethodGet, path, nil)
	s.r.must(err)
	return answer
}

func (s *opencodeServer) post(path string, body object) gjson.Result {
	s.r.t.Helper()
	answer, err := s.request(http.MethodPost, path, body)
	s.r.must(err)
	return answer
}

func (s *opencodeServer) shown() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.toasts, "\n")
}

func (s *opencodeServer) session(fields object) *opencodeSession {
	s.r.t.Helper()
	if fields == nil {
		fields = object{}
	}
	id := s.post("/session", fields).Get("id").Str
	return &opencodeSession{opencodeServer: s, id: id, path: "/session/" + id}
}

// opencodeSession is one conversation on a server.
type opencodeSession struct {
	*opencodeServer
	id, path string
	// choice is the agent, model and variant that commands are sent with.
	choice object
	// sent waits for the requests in flight, each of which lasts until its turn ends.
	sent sync.WaitGroup
}

func (c *opencodeSession) route(text string) (string, object) {
	line, isCommand := strings.CutPrefix(text, "/")
	if !isCommand {
		return c.path + "/message", object{"parts": []object{{"type": "text", "text": text}}}
	}
	name, arguments, _ := strings.Cut(line, " ")
	body := object{"command": name, "arguments": arguments}
	for key, value := range c.choice {
		body[key] = value
	}
	return c.path + "/command", body
}

func (c *opencodeSession) begin(text string) {
	path, body := c.route(text)
	c.sent.Go(func() { _, _ = c.request(http.MethodPost, path, body) }) // the test's checks show a failure
}

// settle also asks the loop, because a session is idle while its pass is judged.
func (c *opencodeSession) settle() {
	c.r.t.Helper()
	c.sent.Wait()
	steadily(c.r, "OpenCode to be idle", func() bool {
		if c.get("/session/status").Get(c.id).Exists() {
			return false
		}
		view := c.r.status()
		return !view.Active || view.SessionID != c.id
	})
}

func (c *opencodeSession) say(text string) {
	c.r.t.Helper()
	c.begin(text)
	c.settle()
}

func (c *opencodeSession) cancel() { c.post(c.route("/cancel-ralph")) }

func (c *opencodeSession) interrupt() {
	c.r.t.Helper()
	c.post(c.path+"/abort", nil)
	c.settle()
}

// steadily waits for a condition to hold for longer than the gaps within a turn.
func steadily(r *rig, what string, holds func() bool) {
	r.t.Helper()
	since, polls := time.Now(), 0
	r.eventually(what, func() bool {
		if polls++; !holds() {
			since, polls = time.Now(), 0
		}
		return polls >= 3 && time.Since(since) > 400*time.Millisecond
	})
}
