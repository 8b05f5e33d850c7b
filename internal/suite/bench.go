package suite

import (
	"context"
	"maps"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
)

// trial is a check, and how to run it aside.
type trial struct {
	check loop.Check
	reach *reach
	// omitted are commands of the check that are not to run.
	omitted []string
	// rebuilds keeps make from using what was built by changed rules.
	rebuilds bool
}

// version is the files that a run has in place of the present ones.
type version map[string]fork.File

// with lays other versions over a copy of this one.
func (v version) with(others ...version) version {
	all := version{}
	maps.Copy(all, v)
	for _, other := range others {
		maps.Copy(all, other)
	}
	return all
}

// without leaves some files as they are now.
func (v version) without(left func(name string) bool) version {
	rest := v.with()
	maps.DeleteFunc(rest, func(name string, _ fork.File) bool { return left(name) })
	return rest
}

// bench runs checks aside. After an error it runs nothing more.
type bench struct {
	*claimFiles
	copy *fork.Copy
	err  error
}

func (b *bench) close() {
	if b.copy != nil {
		b.copy.Close()
	}
}

// admit opens the copy, and returns what keeps a trial from running there.
func (b *bench) admit(ctx context.Context, t trial) error {
	if b.copy == nil && b.err == nil {
		b.copy, b.err = fork.Open(ctx, b.Root, b.Folder)
	}
	if b.err != nil {
		return b.err
	}
	return t.reach.wayBack(b.copy.Fork, t.check.Command, func(text string) string { return b.rewrite(t, text) })
}

func (b *bench) run(ctx context.Context, t trial, v version) (result loop.Check, holds bool) {
	if b.err == nil {
		b.err = b.copy.Lay(ctx, b.withScripts(t, v))
	}
	if b.err != nil {
		return result, false
	}
	c := t.check
	c.Command, c.Result = b.rewrite(t, c.Command), ""
	env := b.copy.Env(t.reach.installs)
	if t.rebuilds {
		env = append(env, "MAKEFLAGS=B")
	}
	result = b.Run(ctx, b.copy.Dir, env, c)
	result.Command, result.Output = t.check.Command, strings.ReplaceAll(result.Output, b.copy.Dir, b.Root)
	b.err = ctx.Err()
	return result, b.err == nil && b.Holds(result)
}

// rewrite fits a command or script to the trial. With the project's absolute path, it would run in the project.
func (b *bench) rewrite(t trial, text string) string {
	for _, command := range t.omitted {
		text = strings.ReplaceAll(text, command, "true")
	}
	return b.copy.Relocate(text)
}

// withScripts adds the scripts that have to be rewritten to a version.
func (b *bench) withScripts(t trial, v version) version {
	moved := v.with()
	for name, isText := range t.reach.read {
		file, replaced := v[name]
		if !replaced {
			file = b.now(name)
		}
		if content := b.rewrite(t, file.Content); isText && content != file.Content && file.Mode.IsRegular() {
			moved[name] = fork.File{Content: content, Mode: file.Mode}
		}
	}
	return moved
}
