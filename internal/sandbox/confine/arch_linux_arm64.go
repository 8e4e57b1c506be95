package confine

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// forkCalls make a process, as clone does.
func forkCalls() []uint32 { return nil }
