package backend_test

import (
	"encoding/json"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/ballast/ballast/backend"
)

func TestInfoFormats(t *testing.T) {
	info := backend.Info{
		Name: "netlib", Kernels: "avx2", Threads: 2, Arch: "amd64", Features: []string{"avx2", "fma"},
		Skipped: []backend.Skip{{Name: "avx512", Reason: "absent"}},
	}
	if got, want := info.String(), "netlib with avx2 kernels, threads: 2, cpu: amd64 avx2 fma\n  skipped avx512: absent"; got != want {
		t.Errorf("text = %q, want %q", got, want)
	}
	const want = `{"name":"netlib","kernels":"avx2","threads":2,"arch":"amd64","features":["avx2","fma"],` +
		`"skipped":[{"name":"avx512","reason":"absent"}]}`
	if got, err := json.Marshal(info); err != nil || string(got) != want {
		t.Errorf("JSON = %s, %v, want %s", got, err, want)
	}
}

func TestBuildTagsDecide(t *testing.T) {
	if os.Getenv("BALLAST_BACKEND") != "" {
		t.Skip("BALLAST_BACKEND is set")
	}
	build, _ := debug.ReadBuildInfo()
	settings := map[string]string{}
	for _, setting := range build.Settings {
		settings[setting.Key] = setting.Value
	}
	info, tags := backend.Current(), settings["-tags"]
	want := "skipped netlib: it is compiled in only by -tags netlib"
	if strings.Contains(tags, "netlib") {
		want = map[string]string{"1": "netlib with", "0": "skipped netlib: -tags netlib needs cgo"}[settings["CGO_ENABLED"]]
	}
	if !strings.Contains(info.String(), want) {
		t.Errorf("tags %q gave %v, want %q", tags, info, want)
	}
	if (strings.Contains(tags, "purego") || strings.Contains(tags, "noasm")) && info.Kernels != "portable" {
		t.Errorf("tags %q gave %s kernels", tags, info.Kernels)
	}
}
