version: "2"

run:
  build-tags: [realhost, browser, bench, faults, cheats, wine]

linters:
  enable: [depguard, forbidigo, gocritic, lll, misspell, revive]
  settings:
    depguard:
      rules:
        the-rules-are-pure:
          files: ["**/internal/{loop,prompt}/*.go", "!$test"]
          list-mode: strict
          allow:
            [cmp, fmt, maps, math$, math/big, reflect, slices, strconv, strings, time, unicode,
            ralph-loop/internal/text, ralph-loop/internal/loop]
        the-binary-is-static:
          files: ["$all", "!$test", "!**/scripts/**"]
          deny:
            - { pkg: net, desc: it links libc }
            - { pkg: os/user, desc: it links libc }
        # The layers of docs/architecture.md. The first two rules limit what a layer imports, and the rest who imports it.
        layer-1-tools:
          files: ["**/internal/{text,disk,jsondoc,yamldoc,proc,shell,git,awake,stack}/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: ralph-loop/, desc: a tool knows nothing of loops }]
          allow: [ralph-loop/internal/text, ralph-loop/internal/disk, ralph-loop/internal/jsondoc, ralph-loop/internal/proc]
        layer-3-readers:
          files:
            - "**/{state,internal/check,internal/work,internal/criteria,internal/queue,internal/reply}/*.go"
            - "**/internal/{migrate,deny,secret,report,suite,mutant,fork,project}/*.go"
            - "!$test"
          deny:
            - { pkg: ralph-loop/internal/host, desc: &layers see docs/architecture.md }
            - { pkg: ralph-loop/internal/acp, desc: *layers }
            - { pkg: ralph-loop/internal/agent, desc: *layers }
            - { pkg: ralph-loop/internal/review, desc: *layers }
            - { pkg: ralph-loop/plugin, desc: *layers }
        layer-5-passes:
          files:
            - "$all"
            - "!$test"
            - "!**/{scripts,cmd}/**"
            - "!**/hook/*.go"
            - "!**/internal/{runner,engine,rollback,judge,history,worktree,timeline}/*.go"
          deny:
            - { pkg: ralph-loop/internal/assignment, desc: *layers }
            - { pkg: ralph-loop/internal/timeline, desc: *layers }
            - { pkg: ralph-loop/internal/worktree, desc: *layers }
            - { pkg: ralph-loop/internal/history, desc: *layers }
            - { pkg: ralph-loop/internal/judge, desc: *layers }
        layer-5-options:
          files: ["$all", "!$test", "!**/scripts/**", "!**/cmd/**", "!**/hook/*.go", "!**/internal/{runner,engine,worktree}/*.go"]
          deny:
            - { pkg: ralph-loop/internal/config, desc: *layers }
        layer-6-engine:
          files: ["$all", "!$test", "!**/scripts/**", "!**/cmd/**", "!**/hook/*.go", "!**/internal/{runner,rollback}/*.go"]
          deny: [{ pkg: ralph-loop/internal/engine, desc: *layers }]
        layer-7-drivers:
          files: ["$all", "!$test", "!**/scripts/**", "!**/cmd/**"]
          deny:
            - { pkg: ralph-loop/hook, desc: *layers }
            - { pkg: ralph-loop/internal/doctor, desc: *layers }
        layer-7-runner:
          files: ["$all", "!$test", "!**/scripts/**", "!**/cmd/**", "!**/hook/*.go"]
          deny: [{ pkg: ralph-loop/internal/runner, desc: *layers }]
        one-workspace:
          files:
            - "**/hook/*.go"
            - "**/internal/{runner,engine,rollback,judge,assignment,timeline,worktree,history,config}/*.go"
            - "!$test"
          deny: [{ pkg: ralph-loop/internal/git, desc: ask internal/work or internal/fork }]
        one-table-of-hosts:
          files: ["$all", "!$test", "!**/internal/hosts/*.go", "!**/internal/host/*/*.go"]
          deny: [{ pkg: ralph-loop/internal/host/, desc: ask internal/hosts }]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker|Local)|fmt\.(Print|Scan).*)$
          msg: the rules touch no clock and no file
        - pattern: ^(loop\.State|state\.Change)\.Found$
          msg: ask loop.Whose, or a method in found.go
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    rules:
      - { path-except: ^internal/(loop|prompt)/, linters: [forbidigo], text: the rules touch }
      - { path: ^(internal/loop|state)/, linters: [forbidigo], text: ask loop.Whose }
      - { path: _test\.go$, linters: [lll] }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
