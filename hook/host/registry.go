package host

func all() []Host { return []Host{claude{}, opencode{}, codex{}, gemini{}} }

// Named returns the host that --host calls name.
func Named(name string) (Host, bool) {
	for _, host := range all() {
		if host.Traits().Name == name {
			return host, true
		}
	}
	return nil, false
}

// Names lists the values of --host.
func Names() []string {
	var names []string
	for _, host := range all() {
		names = append(names, host.Traits().Name)
	}
	return names
}
