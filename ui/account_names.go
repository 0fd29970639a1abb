package ui

import (
	"cmp"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// givenName is an account's alias, else its profile, else its ID. Two accounts may have the same.
func givenName(b *model.Board) string {
	return cmp.Or(b.Alias, b.Profile, b.Target.Account, "unknown account")
}

// directory finds a snapshot's boards and their names at once, since a list of thousands asks for each.
type directory struct {
	boards    map[model.Target]*model.Board
	namesakes words.Namesakes
}

func newDirectory(boards []model.Board) *directory {
	d := &directory{boards: make(map[model.Target]*model.Board, len(boards))}
	for _, b := range pointers(boards) {
		d.boards[b.Target] = b
		d.namesakes.Add(givenName(b), b.Target.Account)
	}
	return d
}

// boardOf returns nil if the snapshot has no such board.
func (s scene) boardOf(t model.Target) *model.Board { return s.directory().boards[t] }

func (s scene) givenName(t model.Target) string {
	if b := s.boardOf(t); b != nil {
		return givenName(b)
	}
	return givenName(&model.Board{Target: t})
}

// accountName names an account as no other board's is named.
func (s scene) accountName(t model.Target) string {
	return s.directory().namesakes.Apart(s.givenName(t), t.Account)
}

// place names an account and Region in full.
func (s scene) place(t model.Target) draw.Line {
	var id draw.Line
	name := s.givenName(t)
	if name != t.Account {
		id = draw.Text(draw.Muted, t.Account)
	}
	return draw.Joined(" · ", draw.Text(draw.Bold, name), id, draw.Text(draw.Bold, cmp.Or(t.Region, "unknown Region")))
}
