package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/text"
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
		if script := p.nearest(wrapper + windowsExtension); script != "" {
			return filepath.FromSlash("./" + script)
		}
		return tool
	}
	wrapper = p.nearest(wrapper)
	switch info, err := os.Stat(filepath.Join(p.root, wrapper)); {
	case wrapper == "" || err != nil:
		return tool
	case info.Mode()&0o100 == 0:
		// A script that was committed on Windows has no run bit.
		return "sh " + wrapper
	}
	return "./" + wrapper
}

// unusedInPom finds what is not in a plain build. A version under pluginManagement does not put a plugin to use.
var unusedInPom = text.Pattern(`(?s)<!--.*?-->|<profiles>.*?</profiles>|<pluginManagement>.*?</pluginManagement>`)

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
	return found(p.wrapperOr("mvnw", ".cmd", "mvn")+" -B "+goals, "", modules...)
}

func (p *Project) gradle(kind string) Detection {
	projects, scripts := []string{"."}, ""
	for _, folder := range append(p.foldersWith("build.gradle"), p.foldersWith("build.gradle.kts")...) {
		// A folder with settings of its own is another build, whose tasks do not run with ours.
		if folder == "." || !p.has(folder+"/settings.gradle", folder+"/settings.gradle.kts") {
			projects = append(projects, folder)
			scripts += withoutComments(p.text(folder+"/build.gradle", folder+"/build.gradle.kts"), "//")
		}
	}
	lint := ""
	if mentions(scripts, "checkstyle pmd spotbugs spotless ktlint detekt android") {
		lint = "check -x test"
	}
	tasks := commandOfKind(kind, "test", "assemble", lint)
	if tasks == "" {
		return Detection{}
	}
	// A daemon would outlive the loop.
	return found(p.wrapperOr("gradlew", ".bat", "gradle")+" --no-daemon "+tasks, "", projects...)
}
