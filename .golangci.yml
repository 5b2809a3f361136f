version: "2"

run:
  build-tags: [e2e, bench, chaos]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, gosec, misspell, nilerr, nolintlint, revive, testifylint, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      disabled-checks: [appendAssign] # Appending to a reused buffer under another name is meant.
    gosec:
      excludes:
        - G115 # Kafka's counts are 32-bit on the wire.
        - G304 # Reading the files that the user names is the job.
    testifylint:
      disable:
        - float-compare # Most metrics are exact counts.
        - require-error # A table should report all of its failing rows.
    # The table in docs/architecture.md, enforced. Tests may import what they need.
    depguard:
      rules:
        sarama:
          files: ["!**/internal/kafka/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/IBM/sarama, desc: only internal/kafka speaks to brokers}]
        pure:
          files: ["**/internal/cluster/*", "**/internal/history/*", "**/internal/model/*", "**/internal/risk/*", "!$test"]
          allow: [$gostd, example.com/kafka-lookout]
        leaves:
          files: ["**/internal/maybe/*", "**/internal/text/*", "**/internal/textfile/*", "**/internal/streak/*", "**/internal/wait/*", "!$test"]
          list-mode: lax
          deny: &ours [{pkg: example.com/kafka-lookout, desc: see docs/architecture.md}]
        cluster:
          files: ["**/internal/cluster/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/maybe$
        history:
          files: ["**/internal/history/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/maybe$
        model:
          files: ["**/internal/model/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/history$
            - example.com/kafka-lookout/internal/policy$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/text$
        policy:
          files: ["**/internal/policy/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/text$
            - example.com/kafka-lookout/internal/textfile$
            - example.com/kafka-lookout/internal/wait$
        risk:
          files: ["**/internal/risk/*", "**/internal/plan/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/model$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/text$
        producer:
          files: ["**/internal/producer/*", "**/internal/security/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/textfile$
        kafka:
          files: ["**/internal/kafka/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/security$
            - example.com/kafka-lookout/internal/maybe$
        poll:
          files: ["**/internal/poll/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/history$
            - example.com/kafka-lookout/internal/kafka$
            - example.com/kafka-lookout/internal/model$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/streak$
            - example.com/kafka-lookout/internal/text$
            - example.com/kafka-lookout/internal/wait$
        probe:
          files: ["**/internal/probe/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/kafka$
            - example.com/kafka-lookout/internal/producer$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/streak$
            - example.com/kafka-lookout/internal/wait$
        collector:
          files: ["**/collector/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/model$
            - example.com/kafka-lookout/internal/risk$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/text$
        alerts:
          files: ["**/alerts/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/collector$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/streak$
            - example.com/kafka-lookout/internal/textfile$
            - example.com/kafka-lookout/internal/wait$
        state:
          files: ["**/internal/state/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/alerts$
            - example.com/kafka-lookout/collector$
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/history$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/streak$
            - example.com/kafka-lookout/internal/wait$
        positions:
          files: ["**/internal/positions/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/history$
            - example.com/kafka-lookout/internal/state$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/text$
        report:
          files: ["**/internal/report/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/alerts$
            - example.com/kafka-lookout/collector$
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/model$
            - example.com/kafka-lookout/internal/plan$
            - example.com/kafka-lookout/internal/positions$
            - example.com/kafka-lookout/internal/producer$
            - example.com/kafka-lookout/internal/risk$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/text$
        web:
          files: ["**/internal/web/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/alerts$
            - example.com/kafka-lookout/collector$
            - example.com/kafka-lookout/internal/positions$
            - example.com/kafka-lookout/internal/report$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/text$
        config:
          files: ["**/internal/config/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/kafka$
            - example.com/kafka-lookout/internal/producer$
            - example.com/kafka-lookout/internal/security$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/text$
            - example.com/kafka-lookout/internal/textfile$
        simulator:
          files: ["**/internal/simulator/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/maybe$
        demo:
          files: ["**/internal/demo/*", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - example.com/kafka-lookout/alerts$
            - example.com/kafka-lookout/collector$
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/plan$
            - example.com/kafka-lookout/internal/report$
            - example.com/kafka-lookout/internal/simulator$
            - example.com/kafka-lookout/internal/maybe$
            - example.com/kafka-lookout/internal/text$
            - example.com/kafka-lookout/internal/wait$
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: (_test\.go|^test/)
        linters: [gosec]
        text: "G(101|107|204|302|306|404|602|70[0-9]):" # Tests run programs, with made-up secrets and seeded chance.
      - path: ^dashboards/
        text: "SA1019:.*dashboardv2" # Every Grafana imports the classic format.

formatters:
  enable: [gofmt, goimports, golines]
  settings:
    goimports:
      local-prefixes: [example.com/kafka-lookout]
    golines:
      max-len: 120
      tab-len: 4
      reformat-tags: false

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
