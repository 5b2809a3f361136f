package positions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/text"
)

// choice is the commits that answer a query for one group.
type choice struct {
	group   *sheetGroup
	commits []commit
}

func (s *search) answer(clusterID string, brokers []string) (*Answer, error) {
	slices.SortStableFunc(s.sources, func(a, b source) int { return cmp.Compare(b.latest.At, a.latest.At) })
	if latest := s.sources[0].latest; latest.Undated || latest.At.Sub(s.now) > time.Minute {
		const format = "the clock has gone back: the snapshots reach %s, and --at finds none that was made since. " +
			"If the clock is right, stop the daemon and remove the at- files that are dated after now"
		s.note(fmt.Errorf(format, Clock(timeOf(latest.At))))
	}
	slices.Sort(s.problems)
	s.problems = slices.Compact(s.problems)

	answer := &Answer{
		ClusterID: clusterID,
		Brokers:   brokers,
		Lost:      s.query.Lost,
		At:        timeOf(min(s.at, s.now)),
		Problems:  s.problems,
	}
	choices, err := s.choose(answer)
	if err != nil {
		return nil, errors.New(strings.Join(append([]string{err.Error()}, s.problems...), "\n"))
	}

	answer.StillLost = s.countStillLost()
	checker := newChecker(s.sources[0].latest)
	answer.CheckedAt = timeOf(checker.at)
	answer.Groups = make([]Group, len(choices))
	for i, chosen := range choices {
		answer.Groups[i] = checker.newGroup(chosen)
	}
	return answer, nil
}

func (s *search) choose(answer *Answer) ([]choice, error) {
	hasAny := func(from source) bool { return from.latest.At != history.Never || len(from.pinned.Groups) > 0 }
	switch {
	case !slices.ContainsFunc(s.sources, hasAny):
		return nil, errors.New("no positions have been saved for this cluster")
	case len(s.query.Groups) > 0:
		return s.chooseNamed()
	case s.query.Lost:
		return s.chooseLost(answer)
	default:
		return s.chooseAll(answer)
	}
}

func (s *search) chooseNamed() ([]choice, error) {
	var choices []choice
	var failure error
	for _, name := range slices.Compact(slices.Sorted(slices.Values(s.query.Groups))) {
		chosen := s.lastKnown(name)
		if s.query.Lost {
			chosen = s.pinned(name)
		}
		if len(chosen.commits) == 0 {
			failure = errors.Join(failure, s.explainAbsence(name))
		}
		choices = append(choices, chosen)
	}
	return choices, failure
}

func (s *search) explainAbsence(name string) error {
	hasIt := func(found *sheet) bool { return found.group(name) != nil }
	knowsIt := func(from source) bool {
		return slices.ContainsFunc([]*sheet{from.latest, from.then, from.departed, from.pinned}, hasIt)
	}
	switch {
	case !slices.ContainsFunc(s.sources, knowsIt):
		return fmt.Errorf("no commit of a group %q is known", name)
	case s.query.Lost:
		return fmt.Errorf("group %q is not known to have lost its commits; without --lost you get its last ones", name)
	default:
		return fmt.Errorf("no commit of group %q is known from %s", name, s.span())
	}
}

func (s *search) span() string {
	return fmt.Sprintf(
		"%s or before; the snapshots begin at %s",
		Clock(timeOf(min(s.at, s.now))),
		Clock(timeOf(s.oldest)),
	)
}

// pinned believes the source that has seen most of what became of the group.
func (s *search) pinned(name string) choice {
	for _, from := range s.sources {
		if group := from.pinned.group(name); group != nil && s.now.Sub(group.LostAt) <= history.PinsKept {
			return choice{group: group, commits: from.pinned.commits(group)}
		}
	}
	return choice{}
}

func (s *search) pinnedNames() []string {
	var sheets []*sheet
	for _, from := range s.sources {
		sheets = append(sheets, from.pinned)
	}
	return groupNames(sheets...)
}

// countStillLost is for a query without Lost, whose positions may be those that the groups skipped to.
func (s *search) countStillLost() int {
	if s.query.Lost {
		return 0
	}
	count := 0
	for _, name := range s.pinnedNames() {
		if len(s.query.Groups) > 0 && !slices.Contains(s.query.Groups, name) {
			continue
		}
		if group := s.pinned(name).group; group != nil && !group.Back && group.LostAt <= s.at {
			count++
		}
	}
	return count
}

// chooseLost leaves out the groups that are back, so that following the steps again does not rewind them.
func (s *search) chooseLost(answer *Answer) ([]choice, error) {
	var choices []choice
	for _, name := range s.pinnedNames() {
		switch chosen := s.pinned(name); {
		case chosen.group == nil:
		case chosen.group.Back:
			answer.OtherGroups++
		default:
			choices = append(choices, chosen)
		}
	}

	switch {
	case len(choices) > 0:
		return choices, nil
	case answer.OtherGroups > 0:
		const format = "nothing is lost: the commits of %s are back; with --group you get those from before the loss"
		return nil, fmt.Errorf(format, text.Plural(answer.OtherGroups, "group"))
	default:
		return nil, errors.New("no loss of commits is known: the daemon sees one only if it runs, and once the " +
			"offsets partition has a leader. In place of --lost, give --at with a time before the loss")
	}
}

// chooseAll has only the groups of one snapshot, so that none that was deleted comes back.
func (s *search) chooseAll(answer *Answer) ([]choice, error) {
	then := s.lastSnapshot()
	if len(then.Groups) == 0 {
		return nil, fmt.Errorf("no group had commits in a snapshot from %s. Name a group with --group", s.span())
	}
	choices := make([]choice, len(then.Groups))
	for i := range then.Groups {
		choices[i] = choice{group: &then.Groups[i], commits: then.commits(&then.Groups[i])}
	}

	others := map[string]bool{}
	for _, from := range s.sources {
		for _, group := range slices.Concat(from.then.Groups, from.departed.Groups) {
			if then.group(group.Name) == nil {
				others[group.Name] = true
			}
		}
	}
	answer.OtherGroups = len(others)
	return choices, nil
}

func (s *search) lastSnapshot() *sheet {
	return slices.MaxFunc(s.sources, func(a, b source) int { return cmp.Compare(a.then.At, b.then.At) }).then
}

// lastKnown has the last commit of each partition up to the time asked for, also one that Kafka had dropped by then.
// If the group still had commits, it adds none in other topics: the group has left those.
func (s *search) lastKnown(name string) choice {
	then := s.lastSnapshot()
	chosen := choice{group: then.group(name)}
	hadTopic := map[string]bool{}
	for _, c := range then.commits(chosen.group) {
		hadTopic[c.topic.Name] = true
	}

	for _, from := range s.sources {
		for _, found := range []*sheet{from.then, from.departed} {
			group := found.group(name)
			if chosen.group == nil && group != nil {
				chosen.group = &sheetGroup{Name: name, Share: group.Share}
			}
			for _, c := range found.commits(group) {
				if c.readAt <= s.at && (len(hadTopic) == 0 || hadTopic[c.topic.Name]) {
					chosen.commits = append(chosen.commits, c)
				}
			}
		}
	}
	chosen.commits = newest(chosen.commits)
	return chosen
}
