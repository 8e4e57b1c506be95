package txn

func umask() uint32 { return 0 }
