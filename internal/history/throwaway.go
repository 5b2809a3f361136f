package history

import "regexp"

const uuid = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`

// throwAwayName matches the names that tools and frameworks make up for one run.
var throwAwayName = regexp.MustCompile(`^(` +
	`(console|perf)-consumer-\d+|(console|perf)-share-consumer|` +
	`(anonymous\.)?` + uuid + `|` +
	`spark-kafka-(source|relation)-.*|_confluent-ksql-.*transient_.*` +
	`)$`)
