package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/hosts"
	"ralph-loop/internal/text"
)

// forOneCall reports whether a flag makes no sense in a file.
func forOneCall(name string) bool {
	return slices.Contains(
		[]string{"resume", "replace", "status", "session", "loop", "help", "no-settings", "shard", "bundle"}, name)
}

func (f *SettingsFile) parse() error {
	keys, err := decodeTOML(f.Content)
	if err != nil {
		return err
	}
	var top []key
	for _, k := range keys {
		switch {
		case k.name == "run" && k.isTable:
			f.run, err = f.entries(k.members)
		case k.name == "hosts" && k.isTable:
			err = f.readHosts(k.members)
		case k.isTable || k.name == "run" || k.name == "hosts":
			err = k.fault(fmt.Sprintf("%.60q is no table of settings", k.name), "The tables are [run] and [hosts.NAME]")
		default:
			top = append(top, k)
		}
		if err != nil {
			return err
		}
	}
	f.top, err = f.entries(top)
	return err
}

// entries reads the keys of one table, which must go together as flags must.
func (f *SettingsFile) entries(keys []key) (entries []Entry, err error) {
	var layer Request
	for _, k := range keys {
		flag, known := Named(k.name)
		if !known {
			return nil, unknownKey(k)
		} else if forOneCall(k.name) {
			return nil, k.fault(k.name+" is for one call, and cannot be saved", "Remove it, and give --"+k.name)
		}
		values, err := valuesOf(k, flag)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			if err := layer.Set(k.name, value); err != nil {
				return nil, text.ErrorAt(k.line, fmt.Sprintf("%s = %.60q %v", k.name, value, err))
			}
		}
		entries = append(entries, Entry{Name: k.name, Values: values, File: f.Name, Line: k.line})
	}
	if err := layer.Finish(); err != nil {
		return nil, Saved{Entries: entries}.Explain(err)
	}
	return entries, nil
}

func unknownKey(k key) error {
	var names []string
	for _, flag := range Flags() {
		if !forOneCall(flag.Name) {
			names = append(names, flag.Name)
		}
	}
	hint := "Keys are the flags' names, which `ralph-loop help start` and `ralph-loop help run` list"
	if k.name == "args" {
		hint = "Put it under [hosts.NAME], such as [hosts." + hosts.Names()[0] + "]"
	} else if meant := Meant(k.name, names); meant != "" {
		hint = "Did you mean " + meant + "?"
	}
	return k.fault(fmt.Sprintf("unknown key %.60q", k.name), hint)
}

// valuesOf returns a key's values as they would be typed after its flag. false, "" and [] give none.
func valuesOf(k key, flag Flag) (values []string, err error) {
	list, isList := k.value.([]any)
	switch on, isSwitch := k.value.(bool); {
	case flag.Value == "" && isSwitch:
		return []string{strconv.FormatBool(on)}, nil
	case flag.Value == "":
		return nil, k.fault(k.name+" is a switch", "Write true or false, with no quotes")
	case isSwitch && !on, k.value == "", isList && len(list) == 0:
		if flag.MayBeEmpty {
			values = []string{""}
		}
		return values, nil
	case isList && !flag.Repeats && k.name != "host":
		return nil, k.fault(k.name+" takes one value, not a list", "Give it "+flag.Wants)
	case !isList:
		list = []any{k.value}
	}
	for _, item := range list {
		value, isText := item.(string)
		switch number := item.(type) {
		case int64:
			value = strconv.FormatInt(number, 10)
		case float64:
			value = strconv.FormatFloat(number, 'f', -1, 64)
		}
		if strings.TrimSpace(value) == "" || strings.ContainsRune(value, 0) || flag.TakesWords && !isText {
			return nil, k.fault(k.name+" has a value that it cannot take", "Give it "+flag.Wants)
		}
		values = append(values, value)
	}
	if !flag.Repeats {
		// A list of hosts is one value: their order.
		values = []string{strings.Join(values, ",")}
	}
	return values, nil
}

func (f *SettingsFile) readHosts(tables []key) error {
	for _, table := range tables {
		if _, known := hosts.Named(table.name); !known || !table.isTable {
			hint := "Write [hosts.NAME], where NAME is " + hosts.Choices()
			if meant := text.Closest(table.name, hosts.Names()); meant != "" {
				hint = "Did you mean [hosts." + meant + "]?"
			}
			return table.fault(fmt.Sprintf("%.60q is not the table of a host", table.name), hint)
		}
		for _, k := range table.members {
			args, err := argsOf(k)
			if err != nil {
				return err
			}
			name := "hosts." + table.name + ".args"
			f.hostArgs[table.name] = Entry{Name: name, Values: args, File: f.Name, Line: k.line}
		}
	}
	return nil
}

func argsOf(k key) (args []string, err error) {
	if _, isFlag := Named(k.name); isFlag {
		return nil, k.fault(k.name+" is under a host, which has only args",
			"Move it above the first table, or to [run]")
	} else if k.name != "args" {
		return nil, k.fault(fmt.Sprintf("unknown key %.60q", k.name), "Did you mean args?")
	}
	list, isList := k.value.([]any)
	for _, item := range list {
		if arg, isText := item.(string); isText {
			args = append(args, arg)
		}
	}
	if !isList || len(args) < len(list) {
		return nil, k.fault("args must be a list of words", `Put each in quotes: args = ["--model", "NAME"]`)
	}
	return args, nil
}
