package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
)

// Under `run`, the hook takes the patterns of --deny from its environment and answers through a file in the temporary
// folder. A host's sandbox may hide everything else from it.
const (
	DenyVariable  = "RALPH_LOOP_DENY"
	AskedVariable = "RALPH_LOOP_ASKED"
)

// Asked is a shell call that the hook was asked about.
type Asked struct {
	// Via names the hook's registration, since each of them is asked about every call.
	Via string `json:"via,omitempty"`
	// Refused is the command line, if it was denied.
	Refused string `json:"refused,omitempty"`
}

// AppendTo adds the call to a list that the runner has made.
func (a Asked) AppendTo(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(a), file.Close())
}

// ReadAsked counts the calls in such a list that were let through, and returns those that were refused.
func ReadAsked(path string) (allowed int, refused []string) {
	// A list that cannot be read shows no call, which stops the pass.
	list, _ := os.ReadFile(path)
	byVia := map[string]int{}
	for line := range bytes.Lines(list) {
		var asked Asked
		if json.Unmarshal(line, &asked) != nil {
			continue
		}
		if asked.Refused != "" {
			refused = Including(refused, asked.Refused)
		} else {
			byVia[asked.Via]++
			allowed = max(allowed, byVia[asked.Via])
		}
	}
	return allowed, refused
}
