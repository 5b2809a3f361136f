package plan

import (
	"maps"
	"math"
	"slices"
)

// balanceLeaders reorders replica lists, which moves no data, until preferred
// leaders are as even as the lists allow.
func balanceLeaders(lists [][]int32) {
	b := newLeaderBalance(lists)
	improved := true
	for improved {
		improved = false
		for _, id := range b.brokers {
			if b.relieve(id) {
				improved = true
			}
		}
	}
}

type leaderBalance struct {
	lists   [][]int32
	brokers []int32
	// leads counts each broker's preferred leaderships.
	leads map[int32]int
	// offers[a][b] holds partitions that a could hand to b. Some may have changed hands since.
	offers map[int32]map[int32][]int
}

func newLeaderBalance(lists [][]int32) *leaderBalance {
	b := &leaderBalance{lists: lists, leads: map[int32]int{}, offers: map[int32]map[int32][]int{}}
	holders := map[int32]bool{}
	for partition, replicas := range lists {
		for _, id := range replicas {
			holders[id] = true
		}
		b.leads[replicas[0]]++
		b.offer(partition)
	}
	b.brokers = slices.Sorted(maps.Keys(holders))
	return b
}

func (b *leaderBalance) offer(partition int) {
	leader := b.lists[partition][0]
	if b.offers[leader] == nil {
		b.offers[leader] = map[int32][]int{}
	}
	for _, follower := range b.lists[partition][1:] {
		b.offers[leader][follower] = append(b.offers[leader][follower], partition)
	}
}

// nextOffer returns a partition that one broker leads and the other could. It drops outdated offers on the way.
func (b *leaderBalance) nextOffer(from, to int32) (partition int, found bool) {
	offers := b.offers[from][to]
	for len(offers) > 0 {
		last := offers[len(offers)-1]
		if b.lists[last][0] == from {
			b.offers[from][to] = offers
			return last, true
		}
		offers = offers[:len(offers)-1]
	}
	delete(b.offers[from], to)
	return 0, false
}

// relieve passes one leadership from a broker to one that has at least two
// fewer, along a chain of brokers if they share no partition.
func (b *leaderBalance) relieve(source int32) bool {
	least := math.MaxInt
	for _, id := range b.brokers {
		least = min(least, b.leads[id])
	}
	if b.leads[source]-least < 2 {
		return false
	}
	target, receivesFrom := b.findTarget(source, least)
	if b.leads[source]-b.leads[target] < 2 {
		return false
	}

	b.leads[source]--
	b.leads[target]++
	for to := target; to != source; to = receivesFrom[to] {
		partition, _ := b.nextOffer(receivesFrom[to], to)
		replicas := b.lists[partition]
		i := slices.Index(replicas, to)
		replicas[0], replicas[i] = replicas[i], replicas[0]
		b.offer(partition)
	}
	return true
}

// findTarget searches breadth first for the broker with the fewest leaderships
// that the source can reach. It also returns each broker's neighbour on the way back.
func (b *leaderBalance) findTarget(source int32, least int) (target int32, receivesFrom map[int32]int32) {
	target = source
	receivesFrom = map[int32]int32{source: source}
	queue := []int32{source}
	for len(queue) > 0 && b.leads[target] > least {
		from := queue[0]
		queue = queue[1:]
		for _, id := range b.brokers {
			if _, seen := receivesFrom[id]; seen {
				continue
			}
			if _, found := b.nextOffer(from, id); !found {
				continue
			}
			receivesFrom[id] = from
			queue = append(queue, id)
			if b.leads[id] < b.leads[target] {
				target = id
			}
		}
	}
	return target, receivesFrom
}
