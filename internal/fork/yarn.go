package fork

import (
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/shell"
)

// Yarn's Plug'n'Play finds each package by a relative path, which mostly leads out of the project, to its cache.
var (
	packageLocation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"packageLocation": ?"[^"]*"`) })
	// In a virtual folder, a number says how often to go up from the one above it.
	virtualLocation = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(.*)(/__virtual__/[^/]+/)(\d+)/(.*)$`)
	})
)

func isPackageMap(name string) bool {
	return shell.Among(path.Base(name), ".pnp.cjs .pnp.js .pnp.data.json")
}

// movePackageMap has the paths in such a file lead to the same places from the fork.
func (f *Fork) movePackageMap(name, content string) string {
	// from returns the way to a place from a folder of the fork, given the way from that folder of the checkout.
	from := func(folder, way string) string {
		place := filepath.Join(f.From, path.Dir(name), folder, way)
		moved, err := filepath.Rel(filepath.Join(f.Top, path.Dir(name), folder), place)
		if err != nil || disk.Within(f.From, place) {
			return way
		}
		return filepath.ToSlash(moved) + "/"
	}
	return packageLocation().ReplaceAllStringFunc(content, func(field string) string {
		parts := strings.Split(field, `"`)
		if virtual := virtualLocation().FindStringSubmatch(parts[3]); virtual != nil {
			up, _ := strconv.Atoi(virtual[3])
			way := from(virtual[1], strings.Repeat("../", up)+virtual[4])
			up = strings.Count(way, "../")
			parts[3] = virtual[1] + virtual[2] + strconv.Itoa(up) + "/" + way[up*len("../"):]
		} else {
			parts[3] = from(".", parts[3])
		}
		return strings.Join(parts, `"`)
	})
}
