package producer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// chainOfProfiles activates so many, each through the group of the one before. The last one sets acks.
func chainOfProfiles(count int) string {
	var file strings.Builder
	file.WriteString("spring.profiles.active=p1\n")
	for i := 1; i < count; i++ {
		fmt.Fprintf(&file, "spring.profiles.group.p%d=p%d\n", i, i+1)
	}
	fmt.Fprintf(&file, "#---\nspring.config.activate.on-profile=p%d\nspring.kafka.producer.acks=0\n", count)
	return file.String()
}

func TestTooManyProfilesAreRefused(t *testing.T) {
	application, err := Load(writeAlone(t, "application.properties", chainOfProfiles(100)), nil, environment)
	require.NoError(t, err)
	assert.Equal(t, "0", application.Values[Acks].Text)

	_, err = Load(writeAlone(t, "application.properties", chainOfProfiles(20_000)), nil, environment)
	require.EqualError(t, err, "with their groups, over 100 profiles are active")
}

func TestManyCircularPlaceholdersAreUnresolved(t *testing.T) {
	circular := "a: " + strings.Repeat("x", 30) + "${a}\n"
	profiles := "spring.profiles.active: [&p '${a}'" + strings.Repeat(", *p", 100_000) + "]\n"

	application, err := Load(writeAlone(t, "application.yml", circular+profiles), nil, environment)
	require.NoError(t, err)
	assert.Equal(t, "unresolved", application.Findings[0].Code)
}
