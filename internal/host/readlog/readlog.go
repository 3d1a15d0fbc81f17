// Package readlog lets a caller learn which files were read on its behalf, such
// as those that a source includes, so that it can keep its outputs off them.
package readlog

import "context"

type key struct{}

// With returns a context whose notes go to record, from any goroutine.
func With(ctx context.Context, record func(paths ...string)) context.Context {
	return context.WithValue(ctx, key{}, record)
}

// Note says that files have been read.
func Note(ctx context.Context, paths ...string) {
	if record, ok := ctx.Value(key{}).(func(...string)); ok {
		record(paths...)
	}
}
