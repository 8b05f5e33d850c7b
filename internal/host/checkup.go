package host

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/text"
)

// Checkup is the doctor's look at one host.
type Checkup struct {
	*Findings
	// Root is the project's, and System the root under which administrators' settings lie.
	Root, System string
	// User and Project are the host at those two levels.
	User, Project Setup
	// Installed lists the registrations through which the host would reach us.
	Installed []Setup
}

// AskAdministrator is the fix for hooks that a managed setting turns off.
const AskAdministrator = "ask your administrator, or use `ralph-loop run --deny none`"

// Findings prints what the doctor finds, and counts the faults.
type Findings struct {
	Out    io.Writer
	Faults int
}

// Fail reports what would stop a loop, unless that is empty.
func (f *Findings) Fail(fault, fix string) {
	if fault != "" {
		f.Faults++
		f.print("FAIL", fault, fix)
	}
}

// Note reports what is worth knowing, and no fault.
func (f *Findings) Note(advice, fix string) { f.print("note", advice, fix) }

// OK reports what works.
func (f *Findings) OK(finding string) { f.print("ok", finding, "") }

func (f *Findings) print(label, finding, fix string) {
	_, _ = fmt.Fprintf(f.Out, "  %-6s%s\n", label, text.OneLine(finding, 0))
	if fix != "" {
		_, _ = fmt.Fprintln(f.Out, "        fix:", text.OneLine(fix, 0))
	}
}

// SettingsFile is one of a host's settings files.
type SettingsFile struct {
	Path string
	JSON gjson.Result
	// Err says why the file cannot be read, and Strict whether it is standard JSON.
	Err    error
	Strict bool
}

// Settings are a host's settings, the one that wins first.
type Settings []SettingsFile

// ReadSettings leaves out the files that are missing, blank or named twice.
func ReadSettings(paths ...string) Settings {
	var all Settings
	for i, path := range paths {
		data, err := disk.Read(path)
		blank := err == nil && len(bytes.TrimSpace(data)) == 0
		if errors.Is(err, fs.ErrNotExist) || blank || slices.Contains(paths[:i], path) {
			continue
		}
		file := SettingsFile{Path: path, Err: err, Strict: jsondoc.Check(data) == nil}
		if err == nil {
			var doc *jsondoc.Doc
			doc, file.Err = jsondoc.Parse(data)
			if file.Err == nil {
				file.JSON = gjson.Parse(doc.Root().Raw())
			}
		}
		all = append(all, file)
	}
	return all
}

// Get returns the value that wins, and its file.
func (all Settings) Get(key string) (gjson.Result, string) {
	for _, file := range all {
		if value := file.JSON.Get(key); value.Exists() {
			return value, file.Path
		}
	}
	return gjson.Result{}, ""
}

// DisableAllHooks names the file in which that setting is on, or is empty.
func DisableAllHooks(all Settings) string {
	if off, path := all.Get("disableAllHooks"); off.Bool() {
		return "hooks are disabled by disableAllHooks in " + path
	}
	return ""
}

// Readable finds fault with each file that cannot be read.
func (c Checkup) Readable(all Settings) {
	for _, file := range all {
		if file.Err != nil {
			c.Fail("cannot read "+file.Path+": "+file.Err.Error(), "mend that file")
		}
	}
}

// RivalHooks looks for another loop that answers the same stop.
func (c Checkup) RivalHooks(all Settings, event string) {
	for _, file := range all {
		// A host may take a hook with no group around it.
		entries := file.JSON.Get("hooks." + event)
		for _, handler := range append(entries.Get("#.hooks|@flatten").Array(), entries.Array()...) {
			line := cmp.Or(handler.Get("command").Str, handler.Get("bash").Str)
			for _, arg := range handler.Get("args").Array() {
				line += " " + arg.Str
			}
			if IsRival(line) && !IsOwnHook(line) && !strings.Contains(line, "ralph-loop hook") {
				c.Fail("a rival loop hook in "+file.Path+" answers the same stops: "+line,
					"remove that entry, or uninstall its tool")
			}
		}
	}
}

// IsRival knows the other loop tools by name. "ralph" alone would match people who are called that.
func IsRival(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"ralph-loop", "ralph-wiggum", "ralph-codex", "opencode-ralph", "loophaus"},
		func(rival string) bool { return strings.Contains(name, rival) })
}

// SystemDir is where administrators keep a host's settings, given its folder on each system.
func SystemDir(root, linux, mac, windows string) string {
	switch runtime.GOOS {
	case "windows":
		return windows
	case "darwin":
		return filepath.Join(root, "Library", "Application Support", mac)
	}
	return filepath.Join(root, "etc", linux)
}

// FilesIn lists the paths in each folder, in the order of their names.
func FilesIn(dirs ...string) (paths []string) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
