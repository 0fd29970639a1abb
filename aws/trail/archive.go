package trail

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/headroom/headroom/aws/trail/internal/scan"
)

const (
	// A zip's index is at its end, so one that is not a file of its own has to be held in memory.
	maxHeldZip = 32 << 20
	// maxHeldMember is the largest member of a tar that is copied, to be read while the next is.
	maxHeldMember = 2 << 20
)

var (
	errWorkbook    = errors.New("it is a spreadsheet workbook. Save it as CSV")
	errDocument    = errors.New("it is an office document. If it has a table of calls, save that as CSV")
	errZipTooLarge = fmt.Errorf("it is a zip archive of over %d MiB inside a pipe or another archive. Save the zip as a file of its own, and name that file", maxHeldZip>>20)
	errZipIndex    = errors.New("it is a zip archive whose index is cut off or damaged. Download or copy it again")
	errEncrypted   = errors.New("it is encrypted. Unpack the archive, and name the folder")
)

// unpacking words a library's error, if there is one.
func unpacking(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("it cannot be unpacked (%w). Unpack the archive with another tool, and name the folder", err)
}

// member is one entry of an archive.
type member struct {
	name string
	open func() (io.ReadCloser, error) // nil for a folder or a link in a tar
	// detached says that it can still be read once the next member has been visited.
	detached bool
}

// eachMember visits the members of a zip or tar archive until visit returns false. Nothing is written to disk.
// Whole, if not nil, is the file that the stream was opened on.
func eachMember(stream *scan.Stream, whole *io.SectionReader, visit func(member) bool) error {
	if stream.IsTar() {
		return eachTarMember(stream, visit)
	}
	if whole == nil || stream.Unzipped() {
		content, err := io.ReadAll(io.LimitReader(stream, maxHeldZip+1))
		if err != nil {
			return unpacking(err)
		} else if len(content) > maxHeldZip {
			return errZipTooLarge
		}
		whole = io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	}
	return eachZipMember(whole, visit)
}

func eachTarMember(stream io.Reader, visit func(member) bool) error {
	// A whole tar ends with a mark, but the library takes the end of the input between two members for one.
	files := tar.NewReader(io.MultiReader(stream, failingReader{io.ErrUnexpectedEOF}))
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.CopyN(io.Discard, stream, maxHeldMember) // to reach gzip's checksum
			if errors.Is(err, io.EOF) {
				return nil
			}
			return unpacking(err)
		} else if err != nil {
			return unpacking(err)
		}
		m, err := tarMember(header, files)
		if !visit(m) || err != nil {
			return unpacking(err)
		}
	}
}

// tarMember returns the member that files stands at. With an error, that has as much as could be read.
func tarMember(header *tar.Header, files *tar.Reader) (m member, err error) {
	if !header.FileInfo().Mode().IsRegular() || header.Typeflag == tar.TypeLink || header.Typeflag == tar.TypeXGlobalHeader {
		return member{}, nil
	}
	var content io.Reader = files
	if m.detached = header.Size <= maxHeldMember; m.detached {
		held := make([]byte, header.Size)
		var n int
		n, err = io.ReadFull(files, held)
		content = io.MultiReader(bytes.NewReader(held[:n]), failingReader{cmp.Or(err, io.EOF)})
	}
	m.name, m.open = header.Name, func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
	return m, err
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

func eachZipMember(whole *io.SectionReader, visit func(member) bool) error {
	const encrypted = 1 // a bit of the flags
	index, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return errZipIndex
	}
	if err := officeKind(index.File); err != nil {
		return err
	}
	for _, file := range index.File {
		m := member{name: file.Name, detached: true, open: func() (io.ReadCloser, error) {
			if file.Flags&encrypted != 0 {
				return nil, errEncrypted
			}
			content, err := file.Open()
			return content, unpacking(err)
		}}
		if file.Mode().IsRegular() && !visit(m) {
			break
		}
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
