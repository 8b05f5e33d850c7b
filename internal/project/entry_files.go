package project

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/text"
	"ralph-loop/internal/yamldoc"
)

func (p *Project) makefile() taskFile {
	m := ReadMakefile(".", MakefileNames(), func(name string) string { return p.text(name) })
	tasks := map[string]task{}
	for _, line := range m.lines {
		for _, target := range line.Names {
			t := tasks[target]
			switch line.Kind {
			case Rule:
				t.needs = append(t.needs, strings.Fields(m.Expand(line.Value))...)
			case Recipe:
				t.script += strings.TrimLeft(m.Expand(line.Value), RecipePrefixes) + "\n"
			default:
				continue
			}
			tasks[target] = t
		}
	}
	for target, t := range tasks {
		// Beside a folder named test, make finds that target up to date, and passes.
		if len(t.needs) == 0 && !slices.Contains(tasks[".PHONY"].needs, target) && p.has(target) {
			delete(tasks, target)
		}
	}
	return taskFile{"make", tasks}
}

var (
	justRecipe = text.Pattern(`(?m)^@?([\w-]+)((?: +[^\s:]+)*) *:((?:[^=\n].*)?)\n((?:[ \t].*\n|\n)*)`)
	// neededParameter has no default, and no star that lets it be left out.
	neededParameter = text.Pattern(` [+$]*[\w-]+( |$)`)
	template        = text.Pattern(`\{\{.*?\}\}`)
	linePrefix      = text.Pattern(`(?m)^\s*[@-]*`)
)

func (p *Project) justfile() taskFile {
	tasks := map[string]task{}
	for _, recipe := range justRecipe().FindAllStringSubmatch(p.firstText("justfile", "Justfile", ".justfile"), -1) {
		if !neededParameter().MatchString(recipe[2]) {
			script := template().ReplaceAllLiteralString(linePrefix().ReplaceAllString(recipe[4], ""), "$_")
			tasks[recipe[1]] = task{splitAt(withoutComments(recipe[3], "#"), " ()&"), script}
		}
	}
	return taskFile{"just", tasks}
}

func (p *Project) taskfile() taskFile {
	doc, _ := yamldoc.Parse(p.firstText("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml",
		"Taskfile.dist.yml", "Taskfile.dist.yaml"))
	tasks := map[string]task{}
	for name, value := range gjson.Get(doc.JSON(), "tasks").Map() {
		var t task
		for _, need := range value.Get("deps").Array() {
			t.needs = append(t.needs, cmp.Or(need.Str, need.Get("task").Str))
		}
		// A task may be no more than its commands.
		for _, step := range append(value.Array(), value.Get("cmds").Array()...) {
			t.needs = append(t.needs, step.Get("task").Str)
			t.script += template().ReplaceAllLiteralString(cmp.Or(step.Str, step.Get("cmd").Str), "$_") + "\n"
		}
		tasks[name] = t
	}
	return taskFile{"task", tasks}
}

// scriptFolder reads the convention of one script for each chore, such as script/test.
func (p *Project) scriptFolder() taskFile {
	tasks := map[string]task{}
	for _, name := range p.matching("{script,scripts}/{test,lint,typecheck,check}") {
		if _, err := exec.LookPath(filepath.Join(p.root, name)); err == nil {
			tasks[name] = task{script: p.text(name)}
		}
	}
	return taskFile{"", tasks}
}

func (p *Project) composerScripts() taskFile {
	tasks := map[string]task{}
	for name, steps := range gjson.Get(p.text("composer.json"), "scripts").Map() {
		var t task
		for _, step := range steps.Array() {
			// "@lint" is another script, and "@php" a command.
			command := strings.TrimPrefix(step.Str, "@")
			if called, _, _ := strings.Cut(command, " "); command != step.Str {
				t.needs = append(t.needs, called)
			}
			t.script += command + "\n"
		}
		tasks[name] = t
	}
	return taskFile{"composer", tasks}
}
