package codex

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
)

// unsandboxed are the features that act outside the sandbox, or reach beyond one turn.
const unsandboxed = "hooks plugins apps computer_use browser_use image_generation " +
	"multi_agent multi_agent_v2 memories goals"

// confine relies on the read-only sandbox, since Codex reads through its shell. Without --ignore-rules, a
// command that the user once allowed would run outside it.
func confine(ctx context.Context, c *host.Confinement) error {
	route, err := followWorker(c.Worker)
	if err != nil {
		return err
	}
	schema, err := c.Write("schema.json", c.Schema)
	if err := cmp.Or(err, c.StartAside()); err != nil || c.Trial {
		return err
	}
	c.Add(route...)
	c.Add("--ignore-rules", "--ephemeral", "--skip-git-repo-check", "--output-schema", schema)
	c.AddModel(c.Worker.Model, host.LastValue(c.Worker.Args, "-m", "--model"))
	// notify is a hook too, by another name.
	settings := []string{
		"approval_policy=never", "notify=[]", "web_search=disabled", "project_doc_max_bytes=0",
		"project_root_markers=[]", "mcp_servers={" + strings.Join(serversOff(route), ",") + "}",
	}
	settings = append(settings, readOnly(ctx, c)...)
	// --disable would refuse a feature that this version lacks.
	for feature := range strings.FieldsSeq(unsandboxed) {
		settings = append(settings, "features."+feature+"=false")
	}
	c.Add(host.Each("-c", settings...)...)
	return nil
}

// readOnly returns the settings that let commands read the project and the system's programs, and write nothing.
// A profile outranks sandbox_mode, which is for a Codex that has no profiles.
func readOnly(ctx context.Context, c *host.Confinement) []string {
	settings := []string{"sandbox_mode=read-only"}
	if runtime.GOOS == "windows" {
		// Its sandbox cannot limit reading there, unless an administrator has set it up.
		return settings
	}
	// A link that leads to the project is not in the sandbox.
	c.Project = disk.RealPath(c.Root)
	readable := `":minimal"="read",":workspace_roots"={"."="read"}`
	for _, program := range ownPrograms(ctx, c.Dir) {
		readable += "," + host.ToJSON(program, "") + `="read"`
	}
	// As a root, a path with brackets in it is not taken for a pattern.
	return append(settings, "default_permissions=ralph-loop-review", "permissions.ralph-loop-review={filesystem={"+
		readable+"},workspace_roots={"+host.ToJSON(c.Project, "")+"=true}}")
}

// ownPrograms asks Codex for its binary, which starts each command in the sandbox, and for its rg. What is on our PATH
// may be only a launcher. If this fails, so does each read, and the review says so.
func ownPrograms(ctx context.Context, dir string) []string {
	var paths strings.Builder
	cmd := exec.Command("codex", "sandbox", "--", "sh", "-c", `readlink "$(command -v apply_patch)"; command -v rg`)
	cmd.Dir, cmd.Stdout = dir, &paths
	_ = proc.Run(ctx, cmd)
	lines := strings.Split(paths.String(), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return !filepath.IsAbs(line) })
}

// serversOff turns off each MCP server by its name, which is the only way. They run outside the sandbox.
func serversOff(route []string) (entries []string) {
	servers := map[string]any{}
	for _, l := range layers("/", "", route) {
		named, _ := l.get("mcp_servers").(map[string]any)
		maps.Copy(servers, named)
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		// A JSON string is also a TOML string.
		entries = append(entries, host.ToJSON(name, "")+"={enabled=false}")
	}
	return entries
}

// followWorker returns the arguments that lead to the worker's provider. Codex lets no project's file choose one.
func followWorker(worker host.Route) (args []string, err error) {
	for _, flag := range []string{"--oss", "--ignore-user-config"} {
		if slices.Contains(worker.Args, flag) {
			args = append(args, flag)
		}
	}
	for _, names := range [][]string{{"--profile", "-p"}, {"--local-provider"}} {
		if value := host.LastValue(worker.Args, names...); value != "" {
			args = append(args, names[0]+"="+value)
		}
	}
	for _, setting := range host.Values(worker.Args, "-c", "--config") {
		if key, _, _ := strings.Cut(setting, "="); host.ContainsAny(key, routeWords...) {
			args = append(args, "-c", setting)
		}
	}
	if worker.Provider == "" {
		return args, nil
	}
	return profileOf(worker)
}

// routeWords are in the keys that choose a provider, a model or an account.
var routeWords = []string{"provider", "base_url", "model", "login", "auth", "workspace_id"}

// profileOf works out a session's profile, which no hook is told. If two that would fit lead to different places,
// the review could go to the wrong one.
func profileOf(worker host.Route) (args []string, err error) {
	profiles, _ := filepath.Glob(filepath.Join(userDir(), "*"+profileSuffix))
	var fitting []string
	var place string
	for _, profile := range append([]string{""}, profiles...) {
		var given []string
		if profile != "" {
			given = []string{"--profile=" + strings.TrimSuffix(filepath.Base(profile), profileSuffix)}
		}
		all := layers("/", "", given)
		provider, _ := cmp.Or(valueOf(all, "model_provider"), "openai").(string)
		if provider != worker.Provider {
			continue
		}
		leadsTo := fmt.Sprint(valueOf(all, "model_providers", provider), valueOf(all, "openai_base_url"),
			valueOf(all, "chatgpt_base_url"), valueOf(all, "forced_chatgpt_workspace_id"))
		if place == "" {
			args, place = given, leadsTo
		}
		if leadsTo != place {
			fitting = append(fitting, profile)
		}
	}
	if len(fitting) > 0 {
		return nil, text.Error("Codex does not tell its hooks the profile, and "+fitting[0]+" sends the provider "+
			worker.Provider+" elsewhere",
			"Give that provider a name of its own, or use `ralph-loop run -- --profile NAME`")
	}
	// If only the session's arguments defined it, Codex refuses to start.
	return append(args, "-c", "model_provider="+host.ToJSON(worker.Provider, "")), nil
}

func valueOf(all []layer, keys ...string) any {
	for _, l := range all {
		if value := l.get(keys...); value != nil {
			return value
		}
	}
	return nil
}
