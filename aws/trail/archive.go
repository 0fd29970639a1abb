package trail

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zip"

	"github.com/headroom/headroom/aws/trail/internal/find"
)

// Limits on archives.
const (
	// A zip's index is at its end, so one that is not a file of its own has to be held in memory.
	maxHeldZip = 32 << 20
	// maxHeldMember is the largest member of a tar that is copied, to be read while the next is.
	maxHeldMember = 2 << 20
	// maxBarrenMembers bounds the work spent on members that hold no record, as in a zip bomb.
	// Each counts as at least leastMemberCost, for opening it.
	maxBarrenMembers = 512 << 20
	leastMemberCost  = 8 << 10
)

var (
	errWorkbook      = errors.New("it is a workbook; save it as CSV")
	errDocument      = errors.New("it is an office document; if it has a table of calls, save it as CSV")
	errZipTooLarge   = fmt.Errorf("it is a zip archive of over %d MiB in a pipe or another archive; save it as a file and name that", maxHeldZip>>20)
	errTooManyLayers = fmt.Errorf("it lies within more than the limit of %d archives", find.MaxEnvelopes)
	errEncrypted     = errors.New("it is encrypted; unpack the archive and name the folder")
	errEmptyArchive  = errors.New("it is an archive with no files")
	errBarrenArchive = fmt.Errorf("the rest was not read, because too much of the archive holds no record (the limit is %d MiB)", maxBarrenMembers>>20)
)

// archive is what an archive shares with those within it.
type archive struct{ barren atomic.Int64 }

func (a *archive) givenUp() bool { return a.barren.Load() > maxBarrenMembers }

// readArchive reads each member as a file in a folder. Nothing is written to disk.
func (r *reader) readArchive(in *input, stream *find.Stream, whole *io.SectionReader) {
	if in.within == nil {
		in.within = new(archive)
	}
	var members sync.WaitGroup
	defer members.Wait() // also if the archive's decoder panics
	var err error
	switch {
	case in.layers >= find.MaxEnvelopes:
		err = errTooManyLayers
	case stream.IsTar():
		err = r.readTar(in, stream, &members)
	default:
		err = r.readZip(in, stream, whole, &members)
	}
	members.Wait()
	switch {
	case errors.Is(err, errDocument):
		in.tally = &tally{Report: find.Report{Unreadable: err.Error()}}
	case errors.Is(err, io.ErrUnexpectedEOF):
		if last := len(in.members) - 1; last < 0 || in.members[last].tally == nil || !in.members[last].tally.CutOff {
			in.tally = failed(errors.New("the archive is cut off"))
		}
	case err != nil:
		in.tally = failed(err)
	case in.layers == 0 && in.within.givenUp():
		in.tally = failed(errBarrenArchive)
	case len(in.members) == 0:
		in.tally = &tally{Report: find.Report{Unreadable: errEmptyArchive.Error()}}
	}
}

func (in *input) addMember(name string) *input {
	member := &input{path: in.path + "/" + name, place: in.place, found: true, within: in.within, layers: in.layers + 1}
	in.members = append(in.members, member)
	return member
}

func (r *reader) readMember(member *input, source io.Reader) {
	r.read(member, &watchedReader{ctx: r.ctx, source: source}, nil)
	if t := member.tally; t == nil {
		member.within.barren.Add(leastMemberCost)
	} else if t.Found == 0 {
		member.within.barren.Add(max(t.Size, leastMemberCost))
	}
}

func (r *reader) readTar(in *input, stream io.Reader, members *sync.WaitGroup) error {
	// A whole tar ends with a mark, but the library takes the end of the input between two members for one.
	files := tar.NewReader(io.MultiReader(stream, failingReader{io.ErrUnexpectedEOF}))
	for r.ctx.Err() == nil && !in.within.givenUp() {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.CopyN(io.Discard, stream, maxHeldMember) // to reach gzip's checksum
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		} else if err != nil {
			return err
		}
		if !header.FileInfo().Mode().IsRegular() || header.Typeflag == tar.TypeLink || header.Typeflag == tar.TypeXGlobalHeader {
			in.within.barren.Add(leastMemberCost)
			continue
		}
		member := in.addMember(header.Name)
		if header.Size > maxHeldMember {
			r.readMember(member, files)
			continue
		}
		content := make([]byte, header.Size)
		n, err := io.ReadFull(files, content)
		if err != nil {
			r.readMember(member, io.MultiReader(bytes.NewReader(content[:n]), failingReader{err}))
			return err
		}
		r.alongside(members, func() { r.readMember(member, bytes.NewReader(content)) })
	}
	return nil
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

func (r *reader) readZip(in *input, stream io.Reader, whole *io.SectionReader, members *sync.WaitGroup) error {
	if whole == nil {
		content, err := io.ReadAll(io.LimitReader(stream, maxHeldZip+1))
		if err != nil {
			return err
		} else if len(content) > maxHeldZip {
			return errZipTooLarge
		}
		whole = io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	}
	index, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return errors.New("it is a zip archive that is cut off or damaged, so that its index cannot be read")
	}
	if err := officeKind(index.File); err != nil {
		return err
	}
	for _, file := range index.File {
		if r.ctx.Err() != nil || in.within.givenUp() {
			break
		}
		if !file.Mode().IsRegular() {
			continue
		}
		member := in.addMember(file.Name)
		r.alongside(members, func() {
			const encrypted = 1
			if file.Flags&encrypted != 0 {
				member.tally = failed(errEncrypted)
			} else if content, err := file.Open(); err != nil {
				member.tally = failed(err)
			} else {
				r.readMember(member, content)
				content.Close()
			}
		})
	}
	return nil
}

// officeKind tells a workbook, which may hold calls, from other office files. It is nil for a zip that is neither.
func officeKind(parts []*zip.File) error {
	switch {
	case !slices.ContainsFunc(parts, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" || f.Name == "META-INF/manifest.xml" }):
		return nil
	case slices.ContainsFunc(parts, marksWorkbook):
		return errWorkbook
	}
	return errDocument
}

func marksWorkbook(part *zip.File) bool {
	const openDocument = "application/vnd.oasis.opendocument.spreadsheet"
	if part.Name != "mimetype" {
		return strings.HasPrefix(part.Name, "xl/")
	}
	content, err := part.Open()
	if err != nil {
		return true
	}
	defer content.Close()
	kind, err := io.ReadAll(io.LimitReader(content, int64(len(openDocument))))
	return err != nil || string(kind) == openDocument
}
