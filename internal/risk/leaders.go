package risk

import (
	"maps"
	"slices"
)

// balanceLeaders reorders replica lists, which moves no data, until preferred
// leaders are as even as the lists allow.
func balanceLeaders(lists [][]int32) {
	b := leaderBalance{lists: lists, leads: map[int32]int{}, offers: map[int32]map[int32][]int{}}
	for i, replicas := range lists {
		for _, id := range replicas {
			b.leads[id] += 0
		}
		b.leads[replicas[0]]++
		b.offer(i)
	}
	b.brokers = slices.Sorted(maps.Keys(b.leads))
	for improved := true; improved; {
		improved = false
		for _, id := range b.brokers {
			improved = b.relieve(id) || improved
		}
	}
}

type leaderBalance struct {
	lists   [][]int32
	brokers []int32
	leads   map[int32]int
	// offers[a][b] holds partitions that a could hand to b. Some may have changed hands since.
	offers map[int32]map[int32][]int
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

// next returns a partition that one broker leads and the other could.
func (b *leaderBalance) next(from, to int32) (int, bool) {
	for offers := b.offers[from][to]; len(offers) > 0; offers = offers[:len(offers)-1] {
		if partition := offers[len(offers)-1]; b.lists[partition][0] == from {
			b.offers[from][to] = offers
			return partition, true
		}
	}
	delete(b.offers[from], to)
	return 0, false
}

// relieve passes one leadership from a broker to one that has at least two
// fewer, along a chain of brokers if they share no partition.
func (b *leaderBalance) relieve(source int32) bool {
	receivesFrom := map[int32]int32{source: source}
	target := source
	least := slices.Min(slices.Collect(maps.Values(b.leads)))
	for queue := []int32{source}; len(queue) > 0 && b.leads[target] > least && b.leads[source]-least >= 2; queue = queue[1:] {
		for _, id := range b.brokers {
			if _, seen := receivesFrom[id]; seen {
				continue
			}
			if _, ok := b.next(queue[0], id); ok {
				receivesFrom[id], queue = queue[0], append(queue, id)
				if b.leads[id] < b.leads[target] {
					target = id
				}
			}
		}
	}
	if b.leads[source]-b.leads[target] < 2 {
		return false
	}
	b.leads[source]--
	b.leads[target]++
	for to := target; to != source; to = receivesFrom[to] {
		partition, _ := b.next(receivesFrom[to], to)
		replicas := b.lists[partition]
		i := slices.Index(replicas, to)
		replicas[0], replicas[i] = replicas[i], replicas[0]
		b.offer(partition)
	}
	return true
}
