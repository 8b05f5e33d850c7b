package main

import (
	"cmp"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/config"
	"ralph-loop/internal/runner"
)

const mergeHelp = `Merges the bundles that ` + "`run --shard`" + ` left, one item at a time, and runs the checks on each
merged result. Name files or folders; the default is .loophaus/ralph-shards. A bundle holds no
command, so give the checks again, or save them in the settings. An item that conflicts or fails
stays pending, with its work on a branch, unless --host, --acp or --agent-cmd names an agent to try
again. Exit statuses are run's.

Example:
  ralph-loop merge bundles/ --verify "make test"`

func mergeCommand() *cli.Command {
	return withOptions(config.ForMerge, merge, &cli.Command{
		Name: "merge", Usage: "merge and check the results of run --shard",
		ArgsUsage: "[BUNDLE...] [flags]", Description: mergeHelp,
	})
}

func merge(request config.Request, paths []string) (err error) {
	u := &unattended{request: request, caller: caller(), merging: true}
	if err := u.checkFlags(); err != nil {
		return err
	}
	if u.request, err = withSettings(u.caller, request); err != nil {
		return err
	}
	root := u.caller.StoreToStart().Root
	for i := range paths {
		paths[i] = absolute(paths[i])
	}
	if len(paths) == 0 {
		paths = []string{runner.BundleFolder(root)}
	}
	if u.shards, err = runner.ReadShards(root, paths); err != nil {
		return err
	}
	terms, first := &u.request.Terms, u.shards[0]
	if u.request.Plan == "" {
		terms.Task, terms.TaskFile = first.Task, cmp.Or(terms.TaskFile, first.TaskFile)
		if request.Terms.Queue == nil {
			terms.Queue = &first.Source
		}
	}
	return u.drive()
}
