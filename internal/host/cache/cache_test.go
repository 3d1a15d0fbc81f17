package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func newCache(t *testing.T) *Cache { return &Cache{dir: t.TempDir(), shardBytes: 1000} }

func TestKeysKeepFactsApart(t *testing.T) {
	seen := map[Key]bool{}
	for _, key := range []Key{
		NewKey(nil, "ab", "c"), NewKey(nil, "a", "bc"), NewKey([]byte("c"), "ab"), NewKey(nil, "ab", "c", ""),
	} {
		if seen[key] {
			t.Error("two different lists have one key")
		}
		seen[key] = true
	}
}

func TestDamageIsAMissAndIsRepaired(t *testing.T) {
	c, key := newCache(t), NewKey(nil)
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"truncated": func(b []byte) []byte { return b[:len(b)-1] },
		"flipped":   func(b []byte) []byte { b[len(b)-1] ^= 1; return b },
	} {
		c.Put(key, []byte("code"))
		if data, ok := c.Get(key); !ok || string(data) != "code" {
			t.Fatalf("got %q, %v", data, ok)
		}
		entry, _ := os.ReadFile(c.path(key))
		if err := os.WriteFile(c.path(key), damage(entry), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, ok := c.Get(key); ok {
			t.Errorf("an entry that was %s is a hit", name)
		}
	}
}

func TestOldestEntriesMakeRoom(t *testing.T) {
	c := newCache(t)
	for i := range byte(10) {
		c.Put(Key{1: i}, make([]byte, 300))
		used := time.Now().Add(time.Duration(i)*time.Minute - time.Hour)
		if err := os.Chtimes(c.path(Key{1: i}), used, used); err != nil {
			t.Fatal(err)
		}
	}
	entries, _ := os.ReadDir(filepath.Dir(c.path(Key{})))
	if _, ok := c.Get(Key{1: 7}); !ok || len(entries) != 3 {
		t.Errorf("kept %v, want the last three", entries)
	}
}

func TestReadersSeeWholeEntries(t *testing.T) {
	c, key := newCache(t), NewKey(nil)
	var wg sync.WaitGroup
	for i := range byte(4) {
		wg.Go(func() {
			for range 50 {
				c.Put(key, bytes.Repeat([]byte{i}, 100))
				if data, ok := c.Get(key); !ok || bytes.Count(data, data[:1]) != 100 {
					t.Errorf("got %v, %v", data, ok)
				}
			}
		})
	}
	wg.Wait()
}

func TestOff(t *testing.T) {
	t.Setenv(EnvDir, "off")
	Default().Put(Key{}, []byte("x"))
	if _, ok := Default().Get(Key{}); ok {
		t.Error("a hit with the cache off")
	}
}
