package awstest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

type object struct {
	body     []byte
	modified time.Time
	archived bool
}

// PutObject stores an object in S3Bucket. It is listed from the time that it was modified.
func (s *Server) PutObject(key string, body []byte, modified time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, known := slices.BinarySearch(s.keys, key); !known {
		s.keys = slices.Insert(s.keys, at, key)
	}
	s.objects[key] = object{body: body, modified: modified}
}

// Archive moves an object to a storage class from which it must be restored.
func (s *Server) Archive(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.objects[key]
	o.archived = true
	s.objects[key] = o
}

// TrailFile returns the key and content of the file in which CloudTrail delivers records of one
// account and Region. The folder is what precedes the account, such as "AWSLogs/".
func TrailFile(folder string, delivered time.Time, records ...Record) (key string, body []byte) {
	first, delivered := records[0].filled(), delivered.UTC()
	key = fmt.Sprintf("%s%s/CloudTrail/%s/%s/%[2]s_CloudTrail_%[3]s_%[5]s_%016x.json.gz", folder, first.Account, first.Region,
		delivered.Format("2006/01/02"), delivered.Format("20060102T1504Z"), 1<<62-serial.Add(1)) // later files sort first
	lines := make([]string, len(records))
	for i, r := range records {
		lines[i] = r.JSON()
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprintf(w, `{"Records":[%s]}`, strings.Join(lines, ","))
	_ = w.Close() // a buffer does not fail
	return key, packed.Bytes()
}

// Deliver stores a TrailFile and returns its key.
func (s *Server) Deliver(folder string, delivered time.Time, records ...Record) string {
	key, body := TrailFile(folder, delivered, records...)
	s.PutObject(key, body, delivered)
	return key
}

func s3Operation(r *http.Request) string {
	if r.URL.Query().Has("list-type") {
		return "ListObjectsV2"
	}
	return "GetObject"
}

type listing struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	IsTruncated           bool
	NextContinuationToken string `xml:",omitempty"`
	Contents              []listedObject
	CommonPrefixes        []struct{ Prefix string }
}

type listedObject struct {
	Key, LastModified string
	Size              int
}

func (s *Server) listObjects(r Request) any {
	if strings.Trim(r.http.URL.Path, "/") != S3Bucket {
		return Fault{http.StatusNotFound, "NoSuchBucket", "The specified bucket does not exist"}
	}
	query := r.http.URL.Query()
	prefix, after := query.Get("prefix"), cmp.Or(query.Get("continuation-token"), query.Get("start-after"))
	size, err := strconv.Atoi(query.Get("max-keys"))
	if err != nil {
		size = 1000
	}
	var out listing
	first, _ := slices.BinarySearch(s.keys, prefix)
	for _, key := range s.keys[first:] {
		o := s.objects[key]
		rest, ok := strings.CutPrefix(key, prefix)
		if !ok {
			break
		}
		folder, _, nested := strings.Cut(rest, "/")
		if nested = nested && query.Get("delimiter") == "/"; nested {
			key = prefix + folder + "/"
		}
		if key <= after || o.modified.After(r.Time) {
			continue
		}
		if len(out.Contents)+len(out.CommonPrefixes) == size {
			out.IsTruncated, out.NextContinuationToken = true, after
			break
		}
		if after = key; nested {
			out.CommonPrefixes = append(out.CommonPrefixes, struct{ Prefix string }{key})
		} else {
			out.Contents = append(out.Contents, listedObject{key, o.modified.UTC().Format(time.RFC3339), len(o.body)})
		}
	}
	return out
}

func (s *Server) getObject(r Request) any {
	if o, ok := s.objects[strings.TrimPrefix(r.http.URL.Path, "/"+S3Bucket+"/")]; o.archived {
		return Fault{http.StatusForbidden, "InvalidObjectState", "The operation is not valid for the object's storage class"}
	} else if ok {
		return o.body
	}
	return Fault{http.StatusNotFound, "NoSuchKey", "The specified key does not exist."}
}

func writeS3(w http.ResponseWriter, answer any) {
	switch a := answer.(type) {
	case Fault:
		w.WriteHeader(a.Status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", a.Code, a.Message)
	case []byte:
		_, _ = w.Write(a)
	default:
		_ = xml.NewEncoder(w).Encode(a)
	}
}
