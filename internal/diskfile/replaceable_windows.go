package diskfile

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sys/windows"
)

// checkReplaceable foresees the two common reasons for Windows to refuse a rename over a file: the file is read-only, or
// someone has it open without letting others delete it, which is how package os opens every file.
func checkReplaceable(path string, mode fs.FileMode) error {
	if mode&0o200 == 0 {
		return fmt.Errorf("the file is read-only, so Windows cannot replace it: %w", fs.ErrPermission)
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	// This asks for the right to delete the file, as a rename over it does, and deletes nothing.
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.DELETE, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
	switch {
	case err == nil:
		return windows.CloseHandle(handle)
	case errors.Is(err, windows.ERROR_SHARING_VIOLATION):
		return fmt.Errorf("the file is open, in an operator or elsewhere, so Windows cannot replace it; "+
			"close it or save under another name: %w: %w", fs.ErrPermission, err)
	}
	return nil // any other failure is the probe's own, and the rename may yet work
}
