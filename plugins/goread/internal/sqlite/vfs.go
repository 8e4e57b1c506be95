package sqlite

import (
	"io"
	"os"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// mainName is all that SQLite knows of the database's path.
const mainName = "db"

// Open makes the snapshot a vfs.VFS, in which nothing else exists and nothing can be written.
func (s *snapshot) Open(name string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	suffix, ours := strings.CutPrefix(name, mainName)
	if !ours || s.files[suffix] == nil && suffix != walSuffix {
		return nil, 0, sqlite3.CANTOPEN
	}
	return readOnlyFile{s.files[suffix]}, flags&^(vfs.OPEN_READWRITE|vfs.OPEN_CREATE) | vfs.OPEN_READONLY, nil
}

func (s *snapshot) Access(name string, _ vfs.AccessFlag) (bool, error) {
	size, err := readOnlyFile{s.files[strings.TrimPrefix(name, mainName)]}.Size()
	return size > 0, err
}

func (*snapshot) Delete(string, bool) error                { return sqlite3.READONLY }
func (*snapshot) FullPathname(name string) (string, error) { return name, nil }

// readOnlyFile is empty if file is nil. The snapshot holds the locks, and closes the file.
type readOnlyFile struct{ file *os.File }

func (f readOnlyFile) ReadAt(p []byte, at int64) (int, error) {
	if f.file == nil {
		return 0, io.EOF
	}
	return f.file.ReadAt(p, at)
}

func (f readOnlyFile) Size() (int64, error) {
	if f.file == nil {
		return 0, nil
	}
	info, err := f.file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// CheckReservedLock tells a live writer's journal from one that a crash left.
func (f readOnlyFile) CheckReservedLock() (bool, error) {
	return writeLocked(f.file, reservedByte), nil
}

func (readOnlyFile) WriteAt([]byte, int64) (int, error)              { return 0, sqlite3.READONLY }
func (readOnlyFile) Truncate(int64) error                            { return sqlite3.READONLY }
func (readOnlyFile) Sync(vfs.SyncFlag) error                         { return nil }
func (readOnlyFile) Lock(vfs.LockLevel) error                        { return nil }
func (readOnlyFile) Unlock(vfs.LockLevel) error                      { return nil }
func (readOnlyFile) Close() error                                    { return nil }
func (readOnlyFile) SectorSize() int                                 { return 4096 }
func (readOnlyFile) DeviceCharacteristics() vfs.DeviceCharacteristic { return 0 }
