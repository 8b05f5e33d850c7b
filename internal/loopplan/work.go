package loopplan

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

func (r *reader) target(n *node) error {
	kind, named := "prompt", n
	if n.text == "" {
		fields, err := n.fields("kind", "id")
		if err != nil {
			return err
		}
		given, err := fields["kind"].choice("prompt", "scenario", "skill")
		if err != nil {
			return err
		}
		kind, named = cmp.Or(given, kind), fields["id"]
	}
	id, err := named.scalar()
	switch {
	case err != nil:
		return err
	case id == "":
		return n.fault("loop_target has no id; name the task file or the skill")
	case kind == "skill":
		r.task = append(r.task, "On every pass, invoke the skill `"+id+"`, by exactly that name.")
		return nil
	}
	r.set("file", r.find(id, id+".md", id+".txt"))
	if r.Terms.TaskFile == "" {
		return named.fault("the task file %s does not exist; the id of a %s names a file", id, kind)
	}
	text, err := disk.ReadText(r.absolute(r.Terms.TaskFile))
	if err != nil {
		return named.fault("%v", err)
	}
	r.said.headline, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return nil
}

func (r *reader) mode(n *node) (err error) {
	r.said.mode, err = n.choice("batch", "refinement", "audit_fix_verify", "mixed")
	r.Terms.Hypothesis = r.said.mode == "audit_fix_verify"
	return err
}

func (r *reader) desiredOutput(n *node) error {
	r.said.output = r.tell("Desired output", n.prose())
	return nil
}

func (r *reader) desiredResult(n *node) error {
	r.said.result = r.tell("Desired result", n.prose())
	return nil
}

func (r *reader) workQueue(n *node) error {
	if declinesAll(n.text) {
		return nil
	}
	source, err := r.queueSource(n)
	if err != nil {
		return err
	}
	if source.Each != "" {
		if source.Files, err = queue.Expand(r.root, source.Each); err != nil {
			return n.fault("work_queue: %v", err)
		}
	}
	source.PRD = strings.EqualFold(filepath.Base(source.File), "prd.json")
	if r.said.queue, err = queue.Load(r.root, source); err != nil {
		// An inline list is handed over as JSON, whose line numbers mean nothing here.
		if placed, ok := errors.AsType[*text.LineError](err); ok && source.File == "" {
			return n.fault("work_queue: %s", placed.Cause)
		}
		return n.fault("work_queue: %v", err)
	}
	r.Terms.Queue, r.Warnings = &source, append(r.Warnings, r.said.queue.Warnings...)
	return nil
}

func (r *reader) queueSource(n *node) (loop.QueueSource, error) {
	var source loop.QueueSource
	form := ""
	if n.isMapping() {
		fields, err := n.fields("file", "glob", "items", "steps", "path", "each")
		if err != nil {
			return source, err
		}
		if len(fields) > 1 {
			return source, n.fault("work_queue takes only one of file, glob, items and steps")
		}
		for key, value := range fields {
			form, n = key, value
		}
	}
	text, err := n.scalar()
	isGlob := strings.ContainsAny(text, "*?[{") && (n.text != "" || !strings.Contains(text, " "))
	switch {
	case n.empty():
		return source, n.fault("the %s of work_queue is empty", form)
	case form == "steps":
		for _, step := range n.list() {
			source.Steps = append(source.Steps, step.prose())
		}
	case form == "items" || form == "" && n.items != nil && !isGlob && !r.isQueueFile(text):
		source.Inline = inline(n.list())
	case err != nil:
		return source, err
	case form == "glob" || form == "each" || form == "" && isGlob && r.find(text) == "":
		source.Each = text
	default:
		source.File = cmp.Or(r.find(text), text)
	}
	return source, nil
}

// isQueueFile tells the list [prd.json] from a list of one piece of work.
func (r *reader) isQueueFile(name string) bool {
	return slices.Contains([]string{".json", ".md", ".txt"}, filepath.Ext(name)) && r.find(name) != ""
}

func inline(items []*node) string {
	parts := make([]string, len(items))
	for i, item := range items {
		// YAML reads "- Fix: the lid" as a mapping.
		if len(item.pairs) == 1 && !item.has("id", "title", "name", "description", "task", "file", "path") {
			item = &node{text: item.prose()}
		}
		parts[i] = item.json()
	}
	return "[" + strings.Join(parts, ",") + "]"
}
