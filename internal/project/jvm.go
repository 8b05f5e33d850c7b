package project

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

func (p *Project) jvm(kind string) Detection {
	hasGradle := p.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
	// A project with both builds the same code twice. A wrapper shows which one it prefers.
	switch {
	case p.has("pom.xml") && (!hasGradle || p.has("mvnw") || !p.has("gradlew")):
		return p.maven(kind)
	case hasGradle:
		return p.gradle(kind)
	}
	return Detection{}
}

// wrapperOr returns how to run a project's wrapper script, or else the installed tool.
func (p *Project) wrapperOr(wrapper, windowsExtension, tool string) string {
	if shellIsCmd() {
		if p.has(wrapper + windowsExtension) {
			return `.\` + wrapper + windowsExtension
		}
		return tool
	}
	switch info, err := os.Stat(filepath.Join(p.root, wrapper)); {
	case err != nil:
		return tool
	case info.Mode()&0o100 == 0:
		// A script that was committed on Windows has no run bit.
		return "sh " + wrapper
	}
	return "./" + wrapper
}

// unusedInPom finds what is not in a plain build. A version under pluginManagement does not put a plugin to use.
var unusedInPom = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)<!--.*?-->|<profiles>.*?</profiles>|<pluginManagement>.*?</pluginManagement>`)
})

func (p *Project) maven(kind string) Detection {
	modules, poms := []string{"."}, ""
	for i := 0; i < len(modules); i++ {
		pom := unusedInPom().ReplaceAllString(p.text(modules[i]+"/pom.xml"), "")
		poms += pom
		for _, element := range strings.Split(pom, "<module>")[1:] {
			name, _, _ := strings.Cut(element, "<")
			module := path.Join(modules[i], strings.TrimSuffix(strings.TrimSpace(name), "pom.xml"))
			if !slices.Contains(modules, module) {
				modules = append(modules, module)
			}
		}
	}
	test, lint := "test", ""
	if strings.Contains(poms, "maven-failsafe-plugin") {
		// Integration tests run only in this later phase.
		test = "verify"
	}
	for _, linter := range []struct{ plugin, goal string }{
		{"maven-checkstyle-plugin", "checkstyle:check"}, {"spotless-maven-plugin", "spotless:check"},
	} {
		if strings.Contains(poms, linter.plugin) {
			lint += " " + linter.goal
		}
	}
	goals := commandOfKind(kind, test, "-DskipTests package", strings.TrimSpace(lint))
	if goals == "" {
		return Detection{}
	}
	return found(p.wrapperOr("mvnw", ".cmd", "mvn")+" -B "+goals, modules...)
}

func (p *Project) gradle(kind string) Detection {
	read := func(name string) string { return withoutComments(p.text(name, name+".kts"), "//") }
	var included []string
	for line := range strings.Lines(read("settings.gradle")) {
		// The tasks of an included build do not run with ours.
		if !strings.Contains(line, "includeBuild") {
			for _, word := range strings.FieldsFunc(line, func(r rune) bool { return r == '"' || r == '\'' }) {
				included = append(included, path.Clean("./"+strings.ReplaceAll(word, ":", "/")))
			}
		}
	}
	projects, scripts := []string{".", "buildSrc"}, read("build.gradle")
	for _, folder := range append(p.foldersWith("build.gradle"), p.foldersWith("build.gradle.kts")...) {
		if folder != "." && slices.Contains(included, folder) {
			projects, scripts = append(projects, folder), scripts+read(folder+"/build.gradle")
		}
	}
	lint := ""
	if mentions(scripts, "checkstyle", "pmd", "spotbugs", "spotless", "ktlint", "detekt", "android") {
		lint = "check -x test"
	}
	tasks := commandOfKind(kind, "test", "assemble", lint)
	if tasks == "" {
		return Detection{}
	}
	// A daemon would outlive the loop.
	return found(p.wrapperOr("gradlew", ".bat", "gradle")+" --no-daemon "+tasks, projects...)
}
