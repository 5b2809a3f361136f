package producer

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// layer is one of the three places from which Spring hands keys to the client.
type layer int

const (
	commonProperties   layer = iota // spring.kafka.properties.*
	producerKeys                    // Spring's own keys, such as spring.kafka.producer.acks
	producerProperties              // spring.kafka.producer.properties.*
)

// A later layer wins, whichever file it is in.
var weakestLayerFirst = []layer{commonProperties, producerKeys, producerProperties}

var (
	// A key in one of Spring's `properties` maps.
	// The groups are the map's name, and the key in brackets or after a dot.
	springMapKey = regexp.MustCompile(`^([^.\[]+\.[^.\[]+(?:\.[^.\[]+)?\.(?i:properties))(?:\.?\[(.+)]|\.(.+))$`)
	// What may come before a setting's name, in a key that lettersOnly has reduced.
	springPrefix = regexp.MustCompile(`^(springkafka(producer)?(properties)?)?`)
	// A key that should have other keys under it, and no value.
	springSection = regexp.MustCompile(`^spring\.kafka(\.producer)?(\.properties)?$`)
)

// springKeys maps Spring's own keys, relaxed, to the client's settings.
var springKeys = map[string]string{
	"spring.kafka.producer.acks":                Acks,
	"spring.kafka.producer.retries":             Retries,
	"spring.kafka.producer.transactionidprefix": TransactionalID,
}

var withoutSeparators = strings.NewReplacer("-", "", "_", "")

// relaxed returns a key as Spring compares it: without case, dashes or underscores.
func relaxed(key string) string {
	return withoutSeparators.Replace(strings.ToLower(key))
}

// clientKey returns the layer of a file's key, and the name under which the client gets it.
// The name is empty if the key is not one that we follow to the client.
func clientKey(key string, spring bool) (layer, string) {
	if !spring {
		return producerProperties, key
	}

	// Spring relaxes the name of a map, but not the keys in it.
	if match := springMapKey.FindStringSubmatch(key); match != nil {
		name := cmp.Or(match[2], match[3])
		switch relaxed(match[1]) {
		case "spring.kafka.properties":
			return commonProperties, name
		case "spring.kafka.producer.properties":
			return producerProperties, name
		}
	}
	return producerKeys, springKeys[relaxed(key)]
}

// isSetting reports whether a name is exactly that of a setting that the audit judges.
func isSetting(name string) bool {
	return name != "" && settingLike(name) == name
}

// settingLike returns the setting that a key is, or seems meant to be. It is empty if there is none.
func settingLike(key string) string {
	letters := springPrefix.ReplaceAllString(lettersOnly(key), "")
	return settingsByLetters()[letters]
}

var settingsByLetters = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, d := range definitions(Latest) {
		names[lettersOnly(d.name)] = d.name
	}
	return names
})

// lettersOnly reduces a key to its letters, in lower case.
func lettersOnly(key string) string {
	var letters strings.Builder
	for _, r := range key {
		if unicode.IsLetter(r) {
			letters.WriteRune(unicode.ToLower(r))
		}
	}
	return letters.String()
}
