package skilltest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

const helperPackage = "github.com/skillhost/skillhost/cmd/skillhost-sandbox"

// build returns a directory that holds the plugin and the sandbox's helper. It
// is kept between tests, because go links again only what has changed.
func build(ctx context.Context, pkg, skill string) (string, error) {
	dir, err := cacheDir(pkg)
	if err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if err := goBuild(ctx, pkg, filepath.Join(dir, "skillhost-"+skill)); err != nil {
		return "", err
	}
	return dir, goBuild(ctx, helperPackage, filepath.Join(dir, "skillhost-sandbox"))
}

func cacheDir(pkg string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	key := sha256.Sum256([]byte(here + "\x00" + pkg))
	dir := filepath.Join(cache, "skilltest", fmt.Sprintf("%x", key[:8]))
	return dir, os.MkdirAll(dir, 0o700)
}

func goBuild(ctx context.Context, pkg, binary string) error {
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	// This mode refuses a library, for which go build would write an archive.
	if out, err := exec.CommandContext(ctx, "go", "build", "-buildmode=exe", "-o", binary, pkg).CombinedOutput(); err != nil {
		return fmt.Errorf("go build %s: %w\n%sIf the plugin's main package is elsewhere, name it with skilltest.WithPackage", pkg, err, out)
	}
	return os.Chmod(binary, 0o755) // whatever the umask: the host refuses a file that others can write to
}
