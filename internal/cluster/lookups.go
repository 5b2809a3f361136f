package cluster

// Questions is one round of look-ups into logs. Each list names a partition at most once.
type Questions struct {
	Times   []TimeQuery
	Batches []BatchQuery
}

// Lookups holds the answers to Questions.
type Lookups struct {
	Times   []TimeAnswer
	Batches []BatchAnswer
	// Unfinished is set if there was no time to ask all.
	Unfinished bool
}

// StoreIn implements Reading. Only the memory has a use for these.
func (*Lookups) StoreIn(*Readings) {}

// TimeQuery asks for the first record with a timestamp of at least From, in Unix milliseconds.
type TimeQuery struct {
	PartitionKey
	From int64
}

// TimeAnswer is the answer to a TimeQuery.
type TimeAnswer struct {
	Query TimeQuery
	// Found is false if every record is older.
	Found     bool
	Offset    int64
	Timestamp int64
}

// BatchQuery asks for the headers of the batches from an offset on, in so many bytes of the log.
type BatchQuery struct {
	PartitionKey
	Offset int64
	Bytes  int32
}

// BatchAnswer says that the offsets from the query's up to Next hold only transaction
// markers and aborted records, which no read_committed consumer is given.
type BatchAnswer struct {
	Query BatchQuery
	Next  int64
	// Content is what is at Next.
	Content Content
}

// Content is what an offset holds.
type Content uint8

// The contents.
const (
	// Unverified is an offset that has not been looked at, or that did not fit the reply.
	Unverified Content = iota
	Record
	// OpenTransaction is the first record of a transaction that may yet be aborted.
	OpenTransaction
)
