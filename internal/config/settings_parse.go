package config

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"ralph-loop/internal/hosts"
	"ralph-loop/internal/text"
)

func (f *SettingsFile) parse() error {
	keys, err := decodeTOML(f.Content)
	if err != nil {
		return err
	}
	var top []*key
	for _, k := range keys {
		switch {
		case k.name == "run" && k.isTable():
			f.run, err = f.entries(k.members)
		case k.name == "hosts" && k.isTable():
			err = f.readHosts(k.members)
		case k.isTable() || k.name == "run" || k.name == "hosts":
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
func (f *SettingsFile) entries(keys []*key) (table Source, err error) {
	for _, k := range keys {
		row := named(k.name)
		if row == nil {
			return nil, unknownKey(k)
		} else if row.oneCall {
			return nil, k.fault(k.name+" is for one call, and cannot be saved", "Remove it, and give --"+k.name)
		}
		values, err := valuesOf(k, row)
		entry := Entry{Name: k.name, Values: values, Origin: f.Name, Line: k.line}
		if err := cmp.Or(err, entry.check()); err != nil {
			return nil, err
		}
		table = append(table, entry)
	}
	return table, table.Explain(table.rivals())
}

func unknownKey(k *key) error {
	var names []string
	for _, row := range allOptions() {
		if !row.oneCall {
			names = append(names, row.name)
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
func valuesOf(k *key, row *option) (values []string, err error) {
	list, isList := k.value.([]any)
	switch on, isSwitch := k.value.(bool); {
	case row.value == "" && isSwitch:
		return []string{strconv.FormatBool(on)}, nil
	case row.value == "":
		return nil, k.fault(k.name+" is a switch", "Write true or false, with no quotes")
	case isSwitch && !on, k.value == "", isList && len(list) == 0:
		if row.mayBeEmpty {
			values = []string{""}
		}
		return values, nil
	case isList && !row.repeats && k.name != "host":
		return nil, k.fault(k.name+" takes one value, not a list", "Give it "+row.wants())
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
		if strings.TrimSpace(value) == "" || strings.ContainsRune(value, 0) || row.takesWords() && !isText {
			return nil, k.fault(k.name+" has a value that it cannot take", "Give it "+row.wants())
		}
		values = append(values, value)
	}
	if !row.repeats {
		// A list of hosts is one value: their order.
		values = []string{strings.Join(values, ",")}
	}
	return values, nil
}

func (f *SettingsFile) readHosts(tables []*key) error {
	for _, table := range tables {
		if _, known := hosts.Named(table.name); !known || !table.isTable() {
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
			f.hostArgs[table.name] = Entry{Name: name, Values: args, Origin: f.Name, Line: k.line}
		}
	}
	return nil
}

func argsOf(k *key) (args []string, err error) {
	if named(k.name) != nil {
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
