package config

// Flag is a row of the table, as shell completion needs it.
type Flag struct {
	Name, Help string
	// Value is the placeholder in help, and empty for a switch.
	Value                      string
	Repeats, OnResume, RunOnly bool
}

// Flags lists the table.
func Flags() (flags []Flag) {
	for _, row := range allOptions() {
		flags = append(flags, Flag{row.name, row.help, row.value, row.repeats, row.onResume, row.runOnly})
	}
	return flags
}
