package main

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ralph-loop/criteria"
	"ralph-loop/hook"
	"ralph-loop/hook/host"
	"ralph-loop/plugin"
	"ralph-loop/state"
)

// exported has every top-level name of the public packages, so that none can be dropped.
var exported = map[string]any{
	"criteria.Files":          criteria.Files,
	"hook.Options":            new(hook.Options),
	"hook.Run":                hook.Run,
	"host.Answer":             new(host.Answer),
	"host.Background":         new(host.Background),
	"host.Began":              host.Began,
	"host.CancelCommand":      host.CancelCommand,
	"host.Closed":             host.Closed,
	"host.Command":            host.Command,
	"host.Compacted":          host.Compacted,
	"host.Continuing":         host.Continuing,
	"host.Detect":             host.Detect,
	"host.Event":              new(host.Event),
	"host.Host":               new(host.Host),
	"host.Ignored":            host.Ignored,
	"host.Interrupt":          host.Interrupt,
	"host.Kind":               new(host.Kind),
	"host.LoopCommand":        host.LoopCommand,
	"host.Named":              host.Named,
	"host.Names":              host.Names,
	"host.Opened":             host.Opened,
	"host.Pass":               new(host.Pass),
	"host.PlanCommand":        host.PlanCommand,
	"host.Prompt":             host.Prompt,
	"host.Stop":               host.Stop,
	"host.Stream":             new(host.Stream),
	"host.Tool":               host.Tool,
	"host.Traits":             new(host.Traits),
	"host.TypedCommand":       host.TypedCommand,
	"host.Usage":              new(host.Usage),
	"host.Wake":               host.Wake,
	"plugin.BlockCapVariable": plugin.BlockCapVariable,
	"plugin.Install":          plugin.Install,
	"plugin.IsOwnHook":        plugin.IsOwnHook,
	"plugin.Options":          new(plugin.Options),
	"plugin.PlanPrompt":       plugin.PlanPrompt,
	"plugin.Setup":            new(plugin.Setup),
	"plugin.Survey":           plugin.Survey,
	"plugin.Uninstall":        plugin.Uninstall,
	"plugin.Version":          plugin.Version,
	"state.All":               state.All,
	"state.Approval":          new(state.Approval),
	"state.ApprovalOf":        state.ApprovalOf,
	"state.Around":            state.Around,
	"state.At":                state.At,
	"state.Budget":            new(state.Budget),
	"state.BudgetStop":        state.BudgetStop,
	"state.Cancelled":         state.Cancelled,
	"state.Change":            new(state.Change),
	"state.Check":             new(state.Check),
	"state.Complete":          state.Complete,
	"state.Criteria":          new(state.Criteria),
	"state.ErrBusy":           state.ErrBusy,
	"state.ErrUnreadable":     state.ErrUnreadable,
	"state.FileFacts":         new(state.FileFacts),
	"state.Find":              state.Find,
	"state.Hash":              state.Hash,
	"state.HumanEscalation":   state.HumanEscalation,
	"state.Limit":             new(state.Limit),
	"state.Messages":          new(state.Messages),
	"state.None":              state.None,
	"state.OfficialName":      state.OfficialName,
	"state.Owner":             new(state.Owner),
	"state.Paused":            state.Paused,
	"state.PlateauStop":       state.PlateauStop,
	"state.Progress":          new(state.Progress),
	"state.QueueSource":       new(state.QueueSource),
	"state.Record":            new(state.Record),
	"state.Reviewer":          new(state.Reviewer),
	"state.RootOf":            state.RootOf,
	"state.Running":           state.Running,
	"state.SafetyStop":        state.SafetyStop,
	"state.ScoreTerms":        new(state.ScoreTerms),
	"state.State":             new(state.State),
	"state.Status":            new(state.Status),
	"state.Store":             new(state.Store),
	"state.Terms":             new(state.Terms),
	"state.Unchanged":         state.Unchanged,
	"state.Usage":             new(state.Usage),
	"state.Waiting":           state.Waiting,
	"state.Worktree":          new(state.Worktree),
}

// TestReleasedAPI compares all that can be reached from those names with what each release had: a line for
// each name, field and method, with its type. A release lists only what it added.
func TestReleasedAPI(t *testing.T) {
	api := map[string]bool{}
	for name, value := range exported {
		line := fmt.Sprintf("%s %T", name, value)
		if v := reflect.ValueOf(value); v.CanInt() || v.Kind() == reflect.String && name != "plugin.Version" {
			line += fmt.Sprintf(" = %#v", value)
		}
		api[line] = true
		listReachable(api, map[reflect.Type]bool{}, reflect.TypeOf(value))
	}
	for _, release := range []string{"0_1_0", "0_2_0"} {
		released, err := os.ReadFile("testdata/api_" + release + ".txt")
		if err != nil {
			t.Fatalf("%v; today's is:\n%s", err, strings.Join(slices.Sorted(maps.Keys(api)), "\n"))
		}
		for line := range strings.Lines(string(released)) {
			if !api[strings.TrimSpace(line)] {
				t.Errorf("gone or changed since %s: %s", release, strings.TrimSpace(line))
			}
		}
	}
}

func listReachable(api map[string]bool, seen map[reflect.Type]bool, t reflect.Type) {
	if seen[t] || t.PkgPath() != "" && !strings.HasPrefix(t.PkgPath(), "ralph-loop/") {
		return
	}
	seen[t] = true
	member := func(name string, of reflect.Type) {
		api[t.String()+"."+name+" "+of.String()] = true
		listReachable(api, seen, of)
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		listReachable(api, seen, t.Elem())
	case reflect.Func:
		for _, part := range slices.AppendSeq(slices.Collect(t.Ins()), t.Outs()) {
			listReachable(api, seen, part)
		}
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() {
				member(field.Name, field.Type)
			}
		}
	}
	withMethods := reflect.PointerTo(t)
	if t.Kind() == reflect.Interface {
		withMethods = t
	}
	for method := range withMethods.Methods() {
		member(method.Name, method.Type)
	}
}
