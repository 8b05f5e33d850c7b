version: "2"

run:
  build-tags: [realhost, browser, bench, faults]

linters:
  enable: [depguard, forbidigo, gocritic, misspell, revive]
  settings:
    depguard:
      rules:
        the-rules-are-pure:
          files: ["**/internal/loop/*.go", "!$test"]
          list-mode: strict
          allow: [cmp, fmt, maps, math$, math/big, reflect, slices, strconv, strings, time, unicode]
        start-up-is-cheap:
          files: ["$all", "!$test", "!**/scripts/**"]
          deny:
            - { pkg: net, desc: it links libc and slows every start }
            - { pkg: os/user, desc: it links libc }
            - { pkg: regexp, desc: it slows every start }
            - { pkg: html/template, desc: it slows every start }
            - { pkg: text/template, desc: it slows every start }
        imports-run-one-way:
          files: ["**/state/*.go", "**/hook/host/*.go", "**/internal/{check,queue,checkpoint}/*.go", "!$test"]
          deny:
            - { pkg: ralph-loop/hook$, desc: "see docs/architecture.md" }
            - { pkg: ralph-loop/internal/pass, desc: "see docs/architecture.md" }
            - { pkg: ralph-loop/internal/control, desc: "see docs/architecture.md" }
            - { pkg: ralph-loop/internal/runner, desc: "see docs/architecture.md" }
    forbidigo:
      forbid:
        - pattern: ^(time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker|Local)|fmt\.(Print|Scan).*)$
          msg: the rules touch no clock and no file
  exclusions:
    rules:
      - path-except: ^internal/loop/
        linters: [forbidigo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
