package main

import (
	"cmp"
	"time"
)

func idleMemory(l *lab) ([]line, error) {
	config, err := l.config(nil)
	if err = cmp.Or(err, l.writeSmallFile()); err != nil {
		return nil, err
	}
	ours, oursAnonymous := l.memoryAtRest("skillhost", l.skillhost(config, "mcp"), func(c *client) error {
		_, err := c.call("go_write_file", object{"path": "written", "content": "text"})
		return cmp.Or(err, c.readSmallFile(skillhostRead()), caller(c.call).exec("true"))
	})
	peer, peerAnonymous := l.memoryAtRest("server-filesystem", l.peers.serverFilesystem(l.workspace), func(c *client) error {
		return c.readSmallFile(l.peerRead())
	})
	err = l.race(5, ours, peer.unless(l.peers.err))
	return []line{
		versus("Idle memory (PSS), host and three skills", ours, peer, 2.0/3),
		versus("The same, without pages of program files", oursAnonymous, peerAnonymous.unless(peer.err), noGoal),
	}, err
}

// memoryAtRest uses each server first, and runs one at a time so that they share
// no pages. Racing the first contender gathers the values of the second.
func (l *lab) memoryAtRest(name string, argv []string, use func(*client) error) (all, anonymous *contender) {
	anonymous = &contender{name: name, unit: "MB"}
	return &contender{name: name, unit: "MB", beside: anonymous, sample: func() (float64, error) {
		server, err := l.connect(argv...)
		if err != nil {
			return 0, err
		}
		defer server.stop()
		err = use(server)
		time.Sleep(500 * time.Millisecond)
		anonymous.values = append(anonymous.values, familyMB(server.pid, anonymousPSS))
		return familyMB(server.pid, pss), err
	}}, anonymous
}

func bigJob(l *lab) ([]line, error) {
	if err := l.workIn(l.bigLog); err != nil {
		return nil, err
	}
	three, one := l.memoryInJob("go-read", "go-write", "exec"), l.memoryInJob("exec")
	err := cmp.Or(l.race(3, three, one), one.err)
	const work = "Peak PSS as a job writes 1 GiB, host and "
	return []line{alone(work+"exec", one, 100), alone(work+"three skills", three, 100)}, err
}

// memoryInJob counts every process: the sandbox's helpers and the job's own too.
func (l *lab) memoryInJob(enabled ...string) *contender {
	config, err := l.config(object{"skills": skills(enabled...)})
	return &contender{unit: "MB", err: err, sample: func() (peak float64, err error) {
		server, err := l.connect(l.skillhost(config, "mcp")...)
		if err != nil {
			return 0, err
		}
		defer server.stop()
		job, err := server.call("exec_run", object{"command": "cat", "argv": "log", "background": true})
		for id := job.ID; err == nil && job.Running; {
			job, err = server.call("exec_job", object{"action": "output", "id": id, "offset": -100, "waitMs": 50})
			peak = max(peak, familyMB(server.pid, pss))
		}
		done := job.ExitCode != nil && *job.ExitCode == 0 && job.NextOffset >= logBytes
		return peak, cmp.Or(err, expect(done, "the job did not write the whole log"))
	}}
}
