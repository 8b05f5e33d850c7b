package checkpoint

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// call is one run of git.
type call struct {
	dir string
	// index replaces the user's index file.
	index string
	env   []string
	input io.Reader
}

func (r *Repo) git(args ...string) (string, error) { return call{dir: r.top}.run(args...) }

// Git runs git in dir with no hooks, beyond the reach of a signal to our process group. It returns
// the output, even with an error. A commit is signed as ours unless asUser is set.
func Git(dir, input string, asUser bool, args ...string) (string, error) {
	c := call{dir: dir, input: strings.NewReader(input)}
	if !asUser {
		c.env = ownIdentity()
	}
	return c.run(args...)
}

// run returns git's output without the final newline.
func (c call) run(args ...string) (string, error) {
	out, err := c.output(args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

func (c call) output(args ...string) ([]byte, error) {
	settings := []string{"--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.safecrlf=false"}
	env := slices.DeleteFunc(os.Environ(), redirectsGit)
	if c.index != "" {
		settings = append(settings, "-c", "core.splitIndex=false", "-c", "core.fsmonitor=", "-c", "core.ignoreStat=false", "-c", "index.skipHash=true")
		env = append(env, "GIT_INDEX_FILE="+c.index)
	}
	cmd := exec.Command("git", append(settings, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = c.dir, slices.Concat(env, c.env), c.input, &stderr
	cmd.SysProcAttr = ownGroup()
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.Join(strings.Fields(stderr.String()), " "), err.Error()))
	}
	return out, nil
}

// redirectsGit reports a variable that would point git at another repository, or change how it reads paths.
func redirectsGit(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR":
		return true
	}
	return strings.HasPrefix(name, "GIT_") && strings.HasSuffix(name, "_PATHSPECS")
}

// ownIdentity signs checkpoints, and reverts where the user has no identity.
func ownIdentity() []string {
	return []string{"GIT_AUTHOR_NAME=ralph-loop", "GIT_AUTHOR_EMAIL=ralph-loop@localhost", "GIT_COMMITTER_NAME=ralph-loop", "GIT_COMMITTER_EMAIL=ralph-loop@localhost"}
}

// joinZ and splitZ write and read git's NUL-terminated lists.
func joinZ(items []string) io.Reader { return strings.NewReader(strings.Join(items, "\x00") + "\x00") }

func splitZ(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
