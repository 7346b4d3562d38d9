//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"net"
	"os"
)

// Outside Linux only ModeNone works: Open refuses before it comes to a jail, and
// a command's processes are known only by their group.

type jail struct{ policy policy }

func landlockVersion() int { return 0 }
func inContainer() bool    { return false }

func openJail(context.Context, Spec, []string, policy, limits) (*jail, error) {
	return nil, errors.ErrUnsupported
}

func (*jail) startKeeper([]*os.File) (int, error) { return 0, errors.ErrUnsupported }
func (*jail) listen() (net.Listener, error)       { return nil, errors.ErrUnsupported }
func (*jail) broker(*os.File, int, limits)        {}
func (*jail) setAside() error                     { return nil }
func (*jail) bringBack()                          {}
func (*jail) close()                              {}

func confine(policy, limits) ([]*os.File, error) { return nil, errors.ErrUnsupported }
func showOwnProcesses(*os.File) error            { return errors.ErrUnsupported }
func runInit() int                               { return 1 }
func adoptOrphans() error                        { return nil }
func hasMoreTasks(int) bool                      { return false }
func killDescendants(bool)                       {}

func ownBinary() string {
	path, _ := os.Executable()
	return path
}
