version: "2"

run:
  build-tags: [e2e, bench]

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
          files: ["!**/internal/kafka/*"]
          list-mode: lax
          deny: [{pkg: github.com/IBM/sarama, desc: only internal/kafka speaks to brokers}]
        config:
          files: ["!**/cmd/**", "!$test"]
          list-mode: lax
          deny: [{pkg: example.com/kafka-lookout/internal/config, desc: only cmd reads the settings}]
        cluster:
          files: ["**/internal/cluster/*", "!$test"]
          allow: [$gostd]
        pure:
          files: ["**/internal/risk/*", "**/internal/progress/*", "!$test"]
          allow: [$gostd, example.com/kafka-lookout/internal/cluster$]
        producer:
          files: ["**/internal/producer/*", "!$test"]
          list-mode: lax
          allow: [example.com/kafka-lookout/internal/maybe$, example.com/kafka-lookout/internal/textfile$]
          deny: [{pkg: example.com/kafka-lookout, desc: see docs/architecture.md}]
        kafka:
          files: ["**/internal/kafka/*", "**/internal/security/*", "**/internal/simulator/*", "!$test"]
          list-mode: lax
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/security$
            - example.com/kafka-lookout/internal/textfile$
          deny: [{pkg: example.com/kafka-lookout, desc: see docs/architecture.md}]
        asking:
          files: ["**/internal/poll/*", "**/internal/probe/*", "!$test"]
          list-mode: lax
          allow:
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/kafka$
            - example.com/kafka-lookout/internal/producer$
            - example.com/kafka-lookout/internal/progress$
            - example.com/kafka-lookout/internal/streak$
            - example.com/kafka-lookout/internal/wait$
          deny: [{pkg: example.com/kafka-lookout, desc: see docs/architecture.md}]
        serving:
          files: ["**/collector/*", "**/alerts/*", "**/internal/web/*", "!$test"]
          list-mode: lax
          allow:
            - example.com/kafka-lookout/alerts$
            - example.com/kafka-lookout/collector$
            - example.com/kafka-lookout/internal/cluster$
            - example.com/kafka-lookout/internal/risk$
            - example.com/kafka-lookout/internal/streak$
            - example.com/kafka-lookout/internal/wait$
          deny: [{pkg: example.com/kafka-lookout, desc: a scrape must never reach Kafka}]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: (_test\.go|^test/)
        linters: [gosec]
        text: "G(101|107|204|302|306|404|602|70[0-9]):" # Tests run programs, with made-up secrets and seeded chance.
      - path: ^dashboards/
        text: "SA1019:.*dashboardv2" # Every Grafana imports the classic format.

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [example.com/kafka-lookout]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
