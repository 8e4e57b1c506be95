package main

func coldRun(l *lab) ([]line, error) {
	// run prints no layers, so "required" is what holds it to the full sandbox.
	config, err := l.config(object{"sandbox": "required"})
	if err != nil {
		return nil, err
	}
	ours := l.spawned("skillhost", l.skillhost(config, "run", "--", "true")...)
	codex, binary := l.codex()
	err = l.race(50, ours, codex, binary)
	const work = "Cold `skillhost run -- true`"
	return []line{versus(work, ours, codex, 1), versus(work, ours, binary, 1)}, err
}

func coldList(l *lab) ([]line, error) {
	config, err := l.config(object{"sandbox": "required", "skills": object{}})
	if err != nil {
		return nil, err
	}
	ours := l.timeToList("skillhost", l.skillhost(config, "mcp"), "go_read_run", "go_write_run")
	peer := l.timeToList("server-filesystem", l.peers.serverFilesystem(l.workspace), "read_text_file").unless(l.peers.err)
	err = l.race(40, ours, peer)
	return []line{versus("Cold start to the tool list, default skills", ours, peer, 1.0/8)}, err
}

func (l *lab) timeToList(name string, argv []string, want ...string) *contender {
	return &contender{name: name, unit: "ms", sample: func() (float64, error) {
		var server *client
		took, err := milliseconds(func() (err error) {
			server, err = l.connect(argv...)
			return err
		})
		if err != nil {
			return 0, err
		}
		server.stop()
		return took, server.offers(want...)
	}}
}
