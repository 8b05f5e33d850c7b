package suite

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"
	"github.com/tidwall/sjson"

	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// splice is a manifest as it is now, with the check's parts as they were.
type splice struct {
	text string
	// old and now are those parts, with a line for each value.
	old, now string
}

// spliceManifest reports false for a file that is no manifest.
func (r *reach) spliceManifest(name string) (splice, bool) {
	base := path.Base(name)
	if project.IsFixture(name) {
		return splice{}, false
	}
	switch {
	case base == "package.json":
		keys := slices.DeleteFunc(r.keys(), func(key string) bool { return strings.ContainsAny(key, ".:*") })
		return spliceJSON(r.oldText(name), r.nowText(name), keys), true
	case matchesAny("tsconfig*.json jsconfig.json", base) && r.isSetting(name) && r.existed(name):
		old, now := string(jsonc.ToJSON([]byte(r.oldText(name)))), string(jsonc.ToJSON([]byte(r.nowText(name))))
		return spliceJSON(old, now, strictness(old, now)), true
	case base == "pyproject.toml" || base == "Cargo.toml":
		return spliceTOML(r.oldText(name), r.nowText(name), r.keys()), true
	case base == "setup.cfg":
		return spliceINI(r.oldText(name), r.nowText(name), strings.Join(r.keys(), " ")), true
	}
	return splice{}, false
}

// strictness lists the keys of a tsconfig that say what is checked and how well. The others say how to build.
func strictness(configs ...string) []string {
	keys := []string{"include", "exclude", "files", "extends", "references"}
	for _, config := range configs {
		for option := range gjson.Get(config, "compilerOptions").Map() {
			if matchesAny("strict* noImplicit* noUnused* noUnchecked* noFallthrough* noProperty* noCheck "+
				"noResolve skip* allowUn* suppress* checkJs alwaysStrict exactOptional* useUnknown*", option) {
				keys = union(keys, []string{"compilerOptions." + option})
			}
		}
	}
	return keys
}

func spliceJSON(old, now string, keys []string) splice {
	s := splice{text: now}
	for _, key := range keys {
		was, is := gjson.Get(old, key), gjson.Get(now, key)
		before, after := flatten(key, was.Value()), flatten(key, is.Value())
		if s.old, s.now = s.old+before, s.now+after; before == after {
			continue
		}
		if was.Exists() {
			s.text, _ = sjson.SetRaw(s.text, key, was.Raw)
		} else {
			s.text, _ = sjson.Delete(s.text, key)
		}
	}
	return s
}

// withOldScripts puts back the package scripts that the check reaches.
func (r *reach) withOldScripts(name, text string, l lister) string {
	old, now := project.Scripts(r.oldText(name)), project.Scripts(text)
	for _, script := range r.packages[name] {
		key := "scripts." + gjson.Escape(script)
		if was, had := old[script]; !had && now[script] != "" {
			text, _ = sjson.Delete(text, key)
		} else if was = l.script(was, now[script]); was != now[script] {
			text, _ = sjson.Set(text, key, was)
		}
	}
	return text
}

func spliceTOML(old, now string, keys []string) splice {
	before, after := map[string]any{}, map[string]any{}
	if toml.Unmarshal([]byte(old), &before) != nil || toml.Unmarshal([]byte(now), &after) != nil {
		return splice{text: now}
	}
	var s splice
	for _, key := range keys {
		steps := strings.Split(key, ".")
		last := steps[len(steps)-1]
		was, is := table(before, steps, false)[last], table(after, steps, false)[last]
		s.old, s.now = s.old+flatten(key, was), s.now+flatten(key, is)
		if was != nil {
			table(after, steps, true)[last] = was
		} else {
			delete(table(after, steps, false), last)
		}
	}
	text, err := toml.Marshal(after)
	if s.text = string(text); err != nil || s.old == s.now {
		s.text = now
	}
	return s
}

// table returns the table that holds the last of the steps.
func table(document map[string]any, steps []string, create bool) map[string]any {
	for _, step := range steps[:len(steps)-1] {
		inner, isTable := document[step].(map[string]any)
		if !isTable && create {
			inner = map[string]any{}
			document[step] = inner
		}
		document = inner
	}
	return document
}

func spliceINI(old, now, patterns string) splice {
	split := func(text string) (own, other string) {
		inOwn := false
		for line := range strings.Lines(endLine(text)) {
			if strings.HasPrefix(line, "[") {
				inOwn = matchesAny(patterns, strings.Trim(line, "[] \r\n"))
			}
			if inOwn {
				own += line
			} else {
				other += line
			}
		}
		return own, other
	}
	was, _ := split(old)
	is, rest := split(now)
	if strings.TrimSpace(was) == strings.TrimSpace(is) {
		return splice{now, was, was}
	}
	return splice{rest + was, was, is}
}

func flatten(key string, value any) string {
	var text strings.Builder
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			text.WriteString(flatten(key+"."+name, value[name]))
		}
	case []any:
		for _, item := range value {
			text.WriteString(flatten(key, item))
		}
	default:
		fmt.Fprintf(&text, "%s: %#v\n", key, value)
	}
	return text.String()
}

func isManifest(name string) bool {
	return shell.Among(path.Base(name), "package.json pyproject.toml Cargo.toml setup.cfg go.mod go.sum")
}
