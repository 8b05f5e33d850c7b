// Package git makes every call of git: with no hooks, in a clean environment, and beyond the reach of a
// signal to our process group.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// OwnEmail is the address on the commits that we make where the user has no identity.
const OwnEmail = "ralph-loop@localhost"

// Command says where and how git runs.
type Command struct {
	Dir string
	// Index replaces the user's index file, and Objects the folder that new objects go to.
	Index, Objects string
	// Env is added to the environment.
	Env   []string
	Input io.Reader
	// Timeout is 0 for none.
	Timeout time.Duration
	// hooks leaves the settings for hooks as the user has them, and sign has CommitTree sign its commits.
	hooks, sign bool
	// knownHooks stands in for configuredHooks.
	knownHooks func() map[string][]string
}

// In returns the command that runs git in a folder.
func In(dir string) Command { return Command{Dir: dir} }

// WithInput returns the command with text on its standard input.
func (c Command) WithInput(text string) Command {
	c.Input = strings.NewReader(text)
	return c
}

// WithList returns the command with a NUL-terminated list on its standard input.
func (c Command) WithList(items []string) Command {
	return c.WithInput(strings.Join(items, "\x00") + "\x00")
}

// AsUs returns the command with our own name on any commit that it makes.
func (c Command) AsUs() Command {
	c.Env = append(slices.Clip(c.Env),
		"GIT_AUTHOR_NAME=ralph-loop", "GIT_AUTHOR_EMAIL="+OwnEmail,
		"GIT_COMMITTER_NAME=ralph-loop", "GIT_COMMITTER_EMAIL="+OwnEmail)
	return c
}

// Do runs a command for its effect.
func (c Command) Do(args ...string) error { return c.Stream(nil, args...) }

// Run returns git's output without the final newline, even with an error.
func (c Command) Run(args ...string) (string, error) {
	var out strings.Builder
	err := c.Stream(&out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// List runs a command that prints a NUL-terminated list.
func (c Command) List(args ...string) ([]string, error) {
	var out strings.Builder
	err := c.Stream(&out, args...)
	return SplitList(out.String()), err
}

// Lines runs a command that prints a line for each result.
func (c Command) Lines(args ...string) ([]string, error) {
	out, err := c.Run(args...)
	if out == "" {
		return nil, err
	}
	return strings.Split(out, "\n"), err
}

// Stream writes git's output to out as it comes.
func (c Command) Stream(out io.Writer, args ...string) error {
	settings := []string{"--no-optional-locks", "-c", "core.safecrlf=false", "-c", "maintenance.auto=false"}
	if !c.hooks {
		settings = append(settings, "-c", "core.hooksPath="+os.DevNull)
		settings = append(settings, c.configuredHooksOff(args[0])...)
	}
	env := slices.DeleteFunc(os.Environ(), redirectsGit)
	if c.Index != "" {
		settings = append(settings, "-c", "core.splitIndex=false", "-c", "core.fsmonitor=",
			"-c", "core.ignoreStat=false", "-c", "index.skipHash=true")
		env = append(env, "GIT_INDEX_FILE="+c.Index)
	}
	if c.Objects != "" {
		env = append(env, "GIT_OBJECT_DIRECTORY="+c.Objects)
	}
	cmd := exec.Command("git", append(settings, args...)...)
	if c.Timeout > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), c.Timeout)
		defer cancel()
		cmd = exec.CommandContext(ctx, "git", cmd.Args[1:]...)
		// A filter that git started may still hold its output open.
		cmd.WaitDelay = time.Second
	}
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.Dir, slices.Concat(env, c.Env), ownGroup()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Input, out, &stderr
	if err := cmd.Run(); err != nil {
		said := strings.Join(strings.Fields(stderr.String()), " ")
		return failure{errors.New("git " + args[0] + ": " + cmp.Or(said, err.Error())), cmd.ProcessState.ExitCode()}
	}
	return nil
}

type failure struct {
	error
	status int
}

// SaidNo reports the exit status 1, with which git answers a question, unlike a git that broke or never ran.
func SaidNo(err error) bool {
	failed, _ := errors.AsType[failure](err)
	return failed.status == 1
}

// redirectsGit reports a variable that would point git at another repository, or change how it reads paths.
func redirectsGit(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_REFLOG_ACTION":
		return true
	}
	return strings.HasPrefix(name, "GIT_") && strings.HasSuffix(name, "_PATHSPECS")
}

// SplitList reads a NUL-terminated list.
func SplitList(list string) []string {
	list = strings.Trim(list, "\x00")
	if list == "" {
		return nil
	}
	return strings.Split(list, "\x00")
}
