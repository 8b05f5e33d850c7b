package deny

import (
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

// external holds commands that publish, deploy, merge or send, in that order.
const external = `git push, git subtree push, git lfs push, jj git push, hg push, npm publish, npm unpublish,
npm run publish, npm run release, pnpm publish, yarn publish, yarn npm publish, bun publish, deno publish, jsr publish,
lerna publish, changeset publish, semantic-release, vsce publish, cargo publish, cargo yank, twine upload,
poetry publish, uv publish, hatch publish, flit publish, pdm publish, gem push, dotnet nuget push, nuget push,
mvn *deploy, gradle *publish, gradlew *publish, dart pub publish, flutter pub publish, mix hex.publish, pod trunk push,
make publish, docker push, docker image push, docker compose push, docker build --push, docker buildx --push,
podman push, helm push, gh release create, gh release upload, gh release delete, glab release create,

terraform apply, terraform destroy, tofu apply, tofu destroy, terragrunt apply, terragrunt destroy, pulumi up,
pulumi destroy, cdk deploy, cdk destroy, sam deploy, serverless deploy, sls deploy, kubectl apply, kubectl create,
kubectl delete, kubectl replace, kubectl patch, kubectl scale, kubectl rollout restart, kubectl rollout undo,
helm install, helm upgrade, helm uninstall, helm rollback, vercel deploy, vercel --prod, vercel promote,
netlify deploy, fly deploy, flyctl deploy, wrangler deploy, wrangler publish, wrangler pages deploy, firebase deploy,
railway up, kamal deploy, gcloud app deploy, gcloud run deploy, gcloud functions deploy, aws cloudformation deploy,
aws lambda update-function-code, aws ecs update-service, az webapp deploy, az webapp up, npm run deploy, pnpm deploy,
pnpm run deploy, yarn deploy, yarn run deploy, bun run deploy, make deploy, gh workflow run,

gh pr merge, gh api */merge, glab mr merge,

gh pr create, gh pr comment, gh pr review, gh pr close, gh issue create, gh issue comment, gh issue close,
gh gist create, gh repo create, gh repo delete, glab mr create, glab mr note, glab issue create, git send-email,
sendmail, mail, mailx, msmtp, mutt, aws ses send-*, aws sesv2 send-*, aws sns publish, curl *hooks.slack.com/*,
curl *discord.com/api/webhooks/*`

// External lists the patterns that "external" stands for.
func External() []string {
	patterns := strings.Split(external, ",")
	for i := range patterns {
		patterns[i] = strings.TrimSpace(patterns[i])
	}
	return patterns
}

// isRehearsal reports a command that only says what it would do.
func isRehearsal(words []string) bool {
	if shell.Among(shell.Program(words[0]), "git cargo make") && shell.HasFlag(words[1:], "-n") {
		return true
	}
	return slices.ContainsFunc(words[1:], func(word string) bool {
		return shell.Among(word, "--dry-run --dryrun --dry-run=true --dry-run=client --dry-run=server --help -help -h")
	})
}

func isDestructivePush(words []string) bool {
	if shell.Program(words[0]) != "git" {
		return false
	}
	args := shell.AfterFlags(words[1:], gitOptionsWithValue)
	isGiven := func(flag string) bool { return shell.HasFlag(args, flag) }
	forcesOrDeletes := func(refspec string) bool { return strings.IndexAny(refspec, "+:") == 0 }
	// Git takes any unambiguous start of a long flag.
	return slices.ContainsFunc([]string{"-f", "-d", "--for*", "--de*", "--m*", "--pru*"}, isGiven) ||
		slices.ContainsFunc(args, forcesOrDeletes)
}
