package filetest

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"io"
	"strings"
)

// Unreadable returns text in containers that no reader opens, by the name that its error must give.
// For a compression that the standard library cannot write, only the first bytes are real.
func Unreadable(t Failer, text string) map[string]string {
	tarred := func(format tar.Format) string {
		var archive strings.Builder
		w := tar.NewWriter(&archive)
		Check(t, w.WriteHeader(&tar.Header{Name: "1", Size: int64(len(text)), Format: format}))
		_, err := io.WriteString(w, text)
		Check(t, errors.Join(err, w.Close()))
		return archive.String()
	}
	var zipped strings.Builder
	w := zip.NewWriter(&zipped)
	member, err := w.Create("1")
	Check(t, err)
	_, err = io.WriteString(member, text)
	Check(t, errors.Join(err, w.Close()))
	return map[string]string{
		"xz":                        "\xfd7zXZ\x00\x00\x04" + text,
		"zstd":                      "\x28\xb5\x2f\xfd\x24" + text,
		"lz4":                       "\x04\x22\x4d\x18\x64\x40" + text,
		"a 7z archive":              "7z\xbc\xaf\x27\x1c\x00\x04" + text,
		"a zip archive":             zipped.String(),
		"a tar archive":             tarred(tar.FormatUSTAR),
		"a tar archive inside gzip": Gzip(tarred(tar.FormatGNU)),
		"gzip inside gzip":          Gzip(Gzip(text)),
	}
}

// WantNamed ends the test unless each error refuses the named container.
func WantNamed(t Failer, container string, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "the input is "+container+",") {
			t.Fatalf("call %d gave %v, want a refusal of %s", i, err, container)
		}
	}
}
