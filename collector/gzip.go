package collector

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/flate"

	"example.com/kafka-lookout/internal/cluster"
)

// Compressing ahead is worth it only while somebody scrapes.
const scraperPatience = 2 * time.Minute

// gzipHeader announces deflate, with no name, time or flags (RFC 1952).
const gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"

// gzipPage compresses the topology, then the rest of the state, once each for all
// scrapers. Each scrape ends that same stream with the few live metrics. Two gzip members would be
// simpler, but curl and browsers read only the first.
type gzipPage struct {
	lastScrape atomic.Int64

	mu         sync.Mutex
	compressor *flate.Writer
	rollups    *Rollups
	topology   *cluster.Topology
	// head continues placement.
	placement, head openStream
}

// openStream is the start of a gzip stream, with the totals that its trailer needs.
type openStream struct {
	data           []byte
	checksum, size uint32
}

// Write adds plain text to the totals.
func (s *openStream) Write(text []byte) (int, error) {
	s.checksum, s.size = crc32.Update(s.checksum, crc32.IEEETable, text), s.size+uint32(len(text))
	return len(text), nil
}

// WriteGzip writes what View.WriteText does, compressed.
func (c *Collector) WriteGzip(w io.Writer) error {
	c.page.lastScrape.Store(time.Now().Unix())
	view, stream := c.compressState()
	var text, tail bytes.Buffer
	if err := view.writeLive(io.MultiWriter(&text, &stream)); err != nil {
		return err
	}
	if err := flate.StatelessDeflate(&tail, text.Bytes(), true, nil); err != nil {
		return err
	}
	if _, err := w.Write(stream.data); err != nil {
		return err
	}
	_, err := w.Write(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(tail.Bytes(), stream.checksum), stream.size))
	return err
}

// Prepare compresses the present state ahead of the next scrape.
func (c *Collector) Prepare() {
	if time.Since(time.Unix(c.page.lastScrape.Load(), 0)) < scraperPatience {
		c.compressState()
	}
}

func (c *Collector) compressState() (*View, openStream) {
	page := &c.page
	page.mu.Lock()
	defer page.mu.Unlock()
	view := c.View()
	if page.rollups == view.Rollups {
		return view, page.head
	}
	if page.rollups == nil || page.topology != view.Topology {
		page.placement = page.extend(openStream{data: []byte(gzipHeader)}, len(page.placement.data), view, placement)
	}
	page.topology, page.rollups, page.head = view.Topology, view.Rollups, page.extend(page.placement, len(page.head.data), view, 0)
	return view, page.head
}

// extend adds a section to a copy of the stream, as a slow scraper may still be reading the old bytes.
func (p *gzipPage) extend(stream openStream, expectedSize int, view *View, section Traits) openStream {
	data := bytes.NewBuffer(append(make([]byte, 0, expectedSize*9/8), stream.data...))
	// None of these can fail: the level is valid, and they write to memory.
	if p.compressor == nil {
		p.compressor, _ = flate.NewWriter(nil, flate.BestSpeed)
	}
	p.compressor.Reset(data)
	_ = view.writeCatalog(io.MultiWriter(p.compressor, &stream), section)
	_ = p.compressor.Flush()
	stream.data = data.Bytes()
	return stream
}
