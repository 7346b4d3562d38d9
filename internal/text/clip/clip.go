// Package clip shortens text. A cut never splits a character and always says
// that it was made.
package clip

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Middle keeps the start and the end of text, limit bytes in all: a command
// says what it is doing first and how it went last.
func Middle(text string, limit int) string {
	buffer := NewBuffer(limit)
	_, _ = buffer.Write([]byte(text))
	return buffer.String()
}

// Line returns text on one line of at most limit characters.
func Line(text string, limit int) string {
	text = strings.Join(strings.Fields(text), " ")
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:max(limit-1, 0)]) + "…"
}

// List joins the first most of items with commas, and counts the rest.
func List(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// Names is List for a stranger's text: each name is a Line of at most longest characters.
func Names(names []string, most, longest int) string {
	shown := slices.Clone(names)
	for i := range min(len(shown), most) {
		shown[i] = Line(shown[i], longest)
	}
	return List(shown, most)
}

// Buffer is a writer that keeps the start and the end of what it is given, in
// bounded memory.
type Buffer struct {
	headLimit, tailLimit int
	head, tail           []byte
	total                int
}

// NewBuffer returns a Buffer that keeps limit bytes.
func NewBuffer(limit int) *Buffer {
	return &Buffer{headLimit: limit / 2, tailLimit: limit - limit/2}
}

// Write never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	b.total += len(p)
	room := min(b.headLimit-len(b.head), len(p))
	b.head = append(b.head, p[:room]...)
	b.tail = append(b.tail, last(p[room:], b.tailLimit)...)
	if len(b.tail) > 2*b.tailLimit {
		b.tail = append(b.tail[:0], last(b.tail, b.tailLimit)...)
	}
	return len(p), nil
}

// String returns what was kept, as valid UTF-8.
func (b *Buffer) String() string {
	head, tail := string(b.head), string(last(b.tail, b.tailLimit))
	if len(head)+len(tail) == b.total {
		return strings.ToValidUTF8(head+tail, "\uFFFD")
	}
	head, tail = strings.ToValidUTF8(head, ""), strings.ToValidUTF8(tail, "")
	return fmt.Sprintf("%s\n[... %d bytes left out ...]\n%s", head, b.total-len(head)-len(tail), tail)
}

func last(p []byte, n int) []byte { return p[max(len(p)-n, 0):] }
