package textfile

import "bytes"

// A container is a compression or archive format around the text. These two can be read.
const gzipped, bzipped = "gzip", "bzip2"

// tarOffset is where a tar archive has its signature. signatureBytes reaches the end of every signature.
const (
	tarOffset      = 257
	signatureBytes = tarOffset + 8
)

// signatures identify the compressed streams and archives that data sets come in. No valid text file matches one.
var signatures = [...]struct {
	container string
	offset    int
	magic     string
}{
	{gzipped, 0, "\x1f\x8b"},
	{bzipped, 0, "BZh"},
	{"xz", 0, "\xfd7zXZ\x00"},
	{"zstd", 0, "\x28\xb5\x2f\xfd"},
	{"zstd", 0, "\x50\x2a\x4d\x18"}, // pzstd starts with a frame to skip
	{"lz4", 0, "\x04\x22\x4d\x18"},
	{"lz4", 0, "\x02\x21\x4c\x18"}, // its legacy format
	{"lzma", 0, "\x5d\x00\x00"},
	{"lzip", 0, "LZIP"},
	{"lzop", 0, "\x89LZO"},
	{"snappy", 0, "\xff\x06\x00\x00sNaPpY"},
	{"Unix compress (.Z)", 0, "\x1f\x9d"},
	{"a zip archive", 0, "PK\x03\x04"},
	{"a zip archive", 0, "PK\x05\x06"}, // an empty one
	{"a zip archive", 0, "PK\x07\x08"}, // a split one
	{"a 7z archive", 0, "7z\xbc\xaf\x27\x1c"},
	{"a rar archive", 0, "Rar!\x1a\x07"},
	{"a tar archive", tarOffset, "ustar\x00"},
	{"a tar archive", tarOffset, "ustar  \x00"}, // GNU's
}

// containerOf names the compression or archive of a file that starts with the given bytes, or returns "" if it has none.
func containerOf(start []byte) string {
	for _, s := range signatures {
		if bytes.HasPrefix(start[min(s.offset, len(start)):], []byte(s.magic)) {
			return s.container
		}
	}
	return ""
}
