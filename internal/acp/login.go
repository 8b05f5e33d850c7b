package acp

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

// logins are the agent's ways to log in.
type logins struct {
	// names has them all, and untried the ids of those that we may choose.
	names, untried []string
}

func loginsIn(greeting gjson.Result) (l logins) {
	for _, method := range greeting.Get("authMethods").Array() {
		id := method.Get("id").Str
		l.names = host.Including(l.names, cmp.Or(method.Get("name").Str, id))
		if readsAKey(method) {
			l.untried = append(l.untried, id)
		}
	}
	return l
}

// readsAKey reports whether a method is marked as taking a key from the environment. Any other may open a browser
// or need a terminal, and its name does not tell.
func readsAKey(method gjson.Result) bool {
	kind, key := method.Get("type").Str, method.Get("_meta.api-key")
	// Gemini CLI finds its key unasked. When asked, it deletes the user's saved login, even if there is no key.
	return kind == "env_var" || key.Exists() && kind != "terminal" && key.Get("provider").Str != "google"
}

// logIn tries the next method if an error calls for that, and reports whether it did. Once there is a session the
// agent has a login, which is not ours to replace.
func (t *Turn) logIn(code int, detail string) bool {
	var asked bool
	switch t.open {
	case newSession:
		asked = code == authRequired && kindOfError(code, detail) == host.Login
	case resumeSession, loadSession:
		// A session that is lost may have the same code.
		asked = code == authRequired && NeedsLogin(detail)
	case authenticate:
		asked = true
	}
	if !asked || len(t.logins.untried) == 0 {
		return false
	}
	t.request(authenticate, object{"methodId": t.logins.untried[0]})
	t.logins.untried = t.logins.untried[1:]
	return true
}

// advise adds the next step to the cause of a failed login.
func (l logins) advise(cause string) string {
	cause = strings.TrimSuffix(text.OneLine(cause, 200), ".") + "; log in with the agent's own command"
	if len(l.names) > 0 {
		cause += ", which offers: " + strings.Join(l.names, ", ")
	}
	return cause
}
