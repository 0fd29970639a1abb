package cli

import (
	"slices"
	"sync"
)

// noticeBoard holds notices for the console to show. It is safe for concurrent use.
type noticeBoard struct {
	mu     sync.Mutex
	pinned []string
}

// pin adds a notice, or renews one that is there.
func (b *noticeBoard) pin(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pinned = append(slices.DeleteFunc(b.pinned, func(was string) bool { return was == text }), text)
}

// all returns the notices, oldest first.
func (b *noticeBoard) all() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.pinned)
}
