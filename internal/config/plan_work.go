package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/text"
)

func (r *planReader) target(n *node) {
	kind, named := "prompt", n
	if n.Text == "" {
		fields := r.fields(n, "kind", "id")
		kind = cmp.Or(r.choice(fields["kind"], "prompt", "scenario", "skill"), kind)
		named = fields["id"]
	}
	id := r.scalar(named)
	switch file := r.find(id, id+".md", id+".txt"); {
	case id == "":
		r.fail(n, "loop_target has no id; name the task file or the skill")
	case kind == "skill":
		r.task = append(r.task, "On every pass, invoke the skill `"+id+"`, by exactly that name.")
	case file == "":
		r.fail(named, "the task file %s does not exist; the id of a %s names a file", id, kind)
	default:
		r.set("file", file)
		task, err := disk.ReadText(disk.Resolve(r.root, file))
		if err != nil {
			r.fail(named, "%v", err)
		}
		r.said.headline, _, _ = strings.Cut(strings.TrimSpace(task), "\n")
	}
}

func (r *planReader) mode(n *node) {
	r.said.mode = r.choice(n, "batch", "refinement", "audit_fix_verify", "mixed")
	r.Terms.Hypothesis = r.said.mode == "audit_fix_verify"
}

func (r *planReader) desiredOutput(n *node) { r.said.output = r.addToTask("Desired output", n.Prose()) }
func (r *planReader) desiredResult(n *node) { r.said.result = r.addToTask("Desired result", n.Prose()) }

func (r *planReader) workQueue(n *node) {
	if saysNone(n.Text) {
		return
	}
	source := r.queueSource(n)
	if r.err != nil {
		return
	}
	source.PRD = strings.EqualFold(filepath.Base(source.File), "prd.json")
	var err error
	if source.Each != "" {
		source.Files, err = queue.Expand(r.root, source.Each)
	}
	if err == nil {
		r.said.queue, err = queue.Load(r.root, source)
	}
	if placed, ok := errors.AsType[*text.LineError](err); ok && source.File == "" {
		// An inline list is handed over as JSON, whose line numbers mean nothing here.
		r.fail(n, "work_queue: %s", placed.Cause)
	} else if err != nil {
		r.fail(n, "work_queue: %v", err)
	}
	r.Terms.Queue = &source
	r.Warnings = append(r.Warnings, r.said.queue.Warnings...)
}

func (r *planReader) queueSource(n *node) (source loop.QueueSource) {
	form := ""
	if n.IsMapping() {
		fields := r.fields(n, "file", "glob", "items", "steps")
		if len(fields) > 1 {
			r.fail(n, "work_queue takes only one of file, glob, items and steps")
		}
		for key, value := range fields {
			form, n = key, value
		}
	}
	text := n.Single()
	isGlob := strings.ContainsAny(text, "*?[{") && (n.Text != "" || !strings.Contains(text, " "))
	switch {
	case n.Empty():
		r.fail(n, "the %s of work_queue is empty", form)
	case form == "steps":
		for _, step := range n.List() {
			source.Steps = append(source.Steps, step.Prose())
		}
	case form == "items" || form == "" && n.Items != nil && !isGlob && !r.isQueueFile(text):
		source.Inline = inline(n.List())
	case form == "glob" || form == "" && isGlob && r.find(text) == "":
		source.Each = r.scalar(n)
	default:
		source.File = cmp.Or(r.find(text), r.scalar(n))
	}
	return source
}

// isQueueFile tells the list [prd.json] from a list of one piece of work.
func (r *planReader) isQueueFile(name string) bool {
	extensions := []string{".json", ".jsonl", ".md", ".txt", ".yaml", ".yml"}
	return slices.Contains(extensions, filepath.Ext(name)) && r.find(name) != ""
}

func inline(items []*node) string {
	parts := make([]string, len(items))
	for i, item := range items {
		// YAML reads "- Fix: the lid" as a mapping.
		if len(item.Pairs) == 1 && !has(item, "id", "title", "name", "description", "task", "file", "path") {
			item = &node{Text: item.Prose()}
		}
		parts[i] = item.JSON()
	}
	return "[" + strings.Join(parts, ",") + "]"
}
