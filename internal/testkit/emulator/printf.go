package emulator

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

const printfBytes = 64 << 10

// vprintf reads CUDA's record, where each value is aligned to its size.
func (l *launch) vprintf(format, record uintptr) {
	l.print(cfunc.String(format), func(size uintptr, isString bool) []byte {
		at := (record + size - 1) / size * size
		record = at + size
		if isString {
			return []byte(cfunc.String(uintptr(le.Uint64(cfunc.Bytes(at, size)))))
		}
		return cfunc.Bytes(at, size)
	})
}

// flushPrintfBuffer reads AMD's records. Their metadata is ID:COUNT:SIZE...:FORMAT.
func (l *launch) flushPrintfBuffer() {
	if l.printed == nil {
		return
	}
	for records := l.printed[8:][:le.Uint32(l.printed)]; len(records) > 0; {
		fields := strings.Split(l.formats[le.Uint32(records)-1], ":")
		format, sizes := strings.NewReplacer(`\72`, ":", `\n`, "\n").Replace(fields[len(fields)-1]), fields[2:]
		records = records[4:]
		l.print(format, func(uintptr, bool) (value []byte) {
			size, _ := strconv.Atoi(sizes[0])
			value, records, sizes = records[:size], records[size:], sizes[1:]
			return value
		})
	}
	le.PutUint32(l.printed, 0)
}

// print formats the conversions that C and Go share.
func (l *launch) print(format string, next func(size uintptr, isString bool) []byte) {
	text := regexp.MustCompile(`%[^a-zA-Z%]*[hl]*[a-zA-Z%]`).ReplaceAllStringFunc(format, func(specifier string) string {
		verb := strings.NewReplacer("l", "", "h", "", "u", "d", "i", "d").Replace(specifier)
		switch conversion := specifier[len(specifier)-1:]; {
		case conversion == "%":
			return "%"
		case conversion == "s":
			return fmt.Sprintf(verb, strings.TrimRight(string(next(8, true)), "\x00"))
		case strings.ContainsAny(conversion, "fFeEgG"):
			return fmt.Sprintf(verb, math.Float64frombits(le.Uint64(next(8, false))))
		case strings.Contains(specifier, "l") && strings.ContainsAny(conversion, "di"):
			return fmt.Sprintf(verb, int64(le.Uint64(next(8, false))))
		case strings.Contains(specifier, "l"):
			return fmt.Sprintf(verb, le.Uint64(next(8, false)))
		case strings.ContainsAny(conversion, "di"):
			return fmt.Sprintf(verb, int32(le.Uint32(next(4, false))))
		}
		return fmt.Sprintf(verb, le.Uint32(next(4, false)))
	})
	if l.Print != 0 {
		cfunc.Func(l.Print).Call(l.PrintContext, uintptr(unsafe.Pointer(cfunc.CString(strings.ReplaceAll(text, "%", "%%")))))
	}
}
