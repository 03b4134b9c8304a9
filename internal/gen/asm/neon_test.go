package asm_test

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/ballast/ballast/internal/gen/kernels"
)

func TestEveryWordDecodesToItsComment(t *testing.T) {
	text := kernels.Files()["internal/kernel/neon_gen_arm64.s"]
	words := regexp.MustCompile(`WORD \$(0x[0-9a-f]+) // (.*)`).FindAllStringSubmatch(text, -1)
	if len(words) == 0 || len(words) != strings.Count(text, "WORD") {
		t.Fatalf("%d of %d words say what they are", len(words), strings.Count(text, "WORD"))
	}
	for _, word := range words {
		bits, err := strconv.ParseUint(word[1], 0, 32)
		if err != nil {
			t.Fatal(err)
		}
		inst, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(bits)))
		if err != nil {
			t.Fatalf("%s: %v", word[0], err)
		}
		if got := arm64asm.GNUSyntax(inst); got != word[2] {
			t.Fatalf("%s decodes to %q", word[0], got)
		}
	}
}
