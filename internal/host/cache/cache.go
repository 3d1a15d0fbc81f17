// Package cache keeps compiled code on disk. It is safe for any number of
// goroutines and processes, and it never fails: what cannot be read is a miss,
// and what cannot be written is dropped.
package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
)

// EnvDir is the environment variable that places the cache, or turns it "off".
const EnvDir = "SPIRV2LL_CACHE"

const (
	// format is the folder of this layout: an entry is SHA-256(key, data), then data.
	format = "v1"
	// Entries are spread over shards that are bounded one by one, so that a
	// write never has to list the whole cache.
	shards = 64
	// MaxBytes bounds the size of the cache.
	MaxBytes = 512 << 20
	// An entry's time of last use is refreshed at most this often.
	touchInterval = time.Hour
)

// Cache is a folder of entries. A nil *Cache holds nothing.
type Cache struct {
	dir        string
	shardBytes int64
}

// Default returns the cache that the environment asks for, or nil.
func Default() *Cache {
	dir := os.Getenv(EnvDir)
	if dir == "off" {
		return nil
	}
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(base, "spirv2ll")
	}
	return &Cache{dir: dir, shardBytes: MaxBytes / shards}
}

// Dir returns the cache's folder.
func (c *Cache) Dir() string { return c.dir }

// Key identifies an entry.
type Key [sha256.Size]byte

// NewKey hashes data with everything else that shapes the result.
func NewKey(data []byte, facts ...string) Key {
	h := sha256.New()
	for _, fact := range facts {
		h.Write(binary.AppendUvarint(nil, uint64(len(fact))+1))
		h.Write([]byte(fact))
	}
	h.Write([]byte{0})
	h.Write(data)
	return Key(h.Sum(nil))
}

func (c *Cache) path(key Key) string {
	return filepath.Join(c.dir, format, hex.EncodeToString([]byte{key[0] % shards}), hex.EncodeToString(key[:]))
}

// Get returns an entry, unless it is absent or damaged.
func (c *Cache) Get(key Key) (data []byte, ok bool) {
	if c == nil {
		return nil, false
	}
	path := c.path(key)
	info, err := os.Stat(path)
	if err != nil || info.Size() > c.shardBytes {
		return nil, false
	}
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) < sha256.Size {
		return nil, false
	}
	data = entry[sha256.Size:]
	if sum := NewKey(data, string(key[:])); !bytes.Equal(sum[:], entry[:sha256.Size]) {
		return nil, false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > touchInterval {
		_ = os.Chtimes(path, now, now)
	}
	return data, true
}

// Put stores an entry, and drops the least recently used to make room.
func (c *Cache) Put(key Key, data []byte) {
	if c == nil || int64(len(data))+sha256.Size > c.shardBytes {
		return
	}
	path := c.path(key)
	// The entries are code that we will run, so they are ours alone.
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	sum := NewKey(data, string(key[:]))
	if atomicfile.Write(atomicfile.File{Path: path, Data: append(sum[:], data...)}) == nil {
		c.trim(filepath.Dir(path))
	}
}

func (c *Cache) trim(shard string) {
	entries, _ := os.ReadDir(shard)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return cmp.Compare(b.ModTime().UnixNano(), a.ModTime().UnixNano()) })
	var total int64
	for _, info := range files {
		total += info.Size()
		if total > c.shardBytes {
			_ = os.Remove(filepath.Join(shard, info.Name()))
		}
	}
}
