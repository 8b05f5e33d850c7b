package agent

import (
	"encoding/json"
	"os"

	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

// hookEnforces reports whether --deny is on, and rests on our hook in the host.
func (a *Agent) hookEnforces() bool {
	return a.headless != nil && a.headless.HooksOff != nil && len(a.guard.Deny) > 0 && a.guard.Gap == ""
}

// hooksOff says which setting would keep our hook from enforcing --deny in a folder, or is empty.
func (a *Agent) hooksOff(dir string) string {
	if !a.hookEnforces() {
		return ""
	}
	return a.headless.HooksOff(dir, a.guard.Given)
}

// guardPass starts the list of the shell calls that the hook is asked about, and returns the hook's variables.
// The agent may have changed the host's settings since the last pass.
func (a *Agent) guardPass(r *running) (env []string, failure *host.Failure) {
	if !a.hookEnforces() {
		// Those of a run that started this one are not ours.
		return []string{host.DenyVariable + "=", host.AskedVariable + "="}, nil
	}
	if cause := a.hooksOff(r.Dir); cause != "" {
		return nil, host.NewFailure(host.Unguarded, cause)
	}
	list, err := os.CreateTemp("", "ralph-loop-asked-")
	if err != nil {
		return nil, host.NewFailure(host.NoStart, err.Error())
	}
	_ = list.Close() // Nothing was written.
	r.askedList = list.Name()
	patterns, _ := json.Marshal(a.guard.Deny)
	return []string{host.DenyVariable + "=" + string(patterns), host.AskedVariable + "=" + r.askedList}, nil
}

// checkAsked notices a shell call that went past the hook. The hook is asked before a call runs, so it is never behind.
func (r *running) checkAsked() {
	if r.askedList == "" || r.ShellCalls <= r.asked {
		return
	}
	if r.asked, _ = host.ReadAsked(r.askedList); r.ShellCalls > r.asked && r.Unguarded == "" {
		r.Unguarded = "our hook was never asked about `" + text.OneLine(r.LastShell, 120) + "`"
	}
}

// endGuard adds the calls that the hook refused to the result.
func (r *running) endGuard() {
	if r.askedList != "" {
		_, r.Refused = host.ReadAsked(r.askedList)
		_ = os.Remove(r.askedList) // It is in the temporary folder.
	}
	if r.Unguarded != "" {
		r.Message, r.Failure = "", host.NewFailure(host.Unguarded, r.Unguarded)
	}
}

// Unenforced is the error of a run whose --deny does not hold in a host, for some cause.
func Unenforced(program Program, cause string) error {
	return text.Error("--deny is not enforced in "+program.Traits().Title+": "+cause,
		"Let it run hooks, as `ralph-loop doctor` checks, or start anew with --deny none")
}
