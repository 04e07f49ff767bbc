"""Finds instances by multicast, between two network namespaces that this test makes and that reach nothing else."""

import json
import os
import subprocess
import sys
import unittest

from programs import SKIPPED, ProgramTest, eventually

GROUP = ["--session-group", "239.77.0.1:7800"]
ENTER = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
os.environ["PATH"] += ":/usr/sbin:/sbin"


def run(*command):
    subprocess.run(command, check=True, capture_output=True, text=True)


def namespace_of(process):
    return os.readlink(f"/proc/{process}/ns/net")


class Multicast(ProgramTest):
    def connect_second_namespace(self):
        """Returns what runs a command in it."""
        holder = subprocess.Popen(["unshare", "--net", "sleep", "300"])
        self.addCleanup(holder.wait)
        self.addCleanup(holder.kill)
        eventually(lambda: namespace_of(holder.pid) != namespace_of("self"))
        there = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        run("ip", "link", "add", "near", "type", "veth", "peer", "name", "far", "netns", str(holder.pid))
        for prefix, device, address in (([], "near", "192.0.2.1/24"), (there, "far", "192.0.2.2/24")):
            run(*prefix, "ip", "address", "add", address, "dev", device)
            run(*prefix, "ip", "link", "set", "lo", "up")
            run(*prefix, "ip", "link", "set", device, "up")
            run(*prefix, "ip", "route", "add", "224.0.0.0/4", "dev", device)
        return there

    def states(self, *arguments):
        sessions = json.loads(self.sessions("list", "--json", *arguments).stdout)
        return {each["name"]: each["state"] for session in sessions for each in session["instances"]}

    def test_members_of_a_group_are_found_and_obey_only_the_key(self):
        there = {"prefix": self.connect_second_namespace(), "machine": "far"}
        for name in ("ours", "theirs"):
            self.sessions("keygen", f"{name}.key")
            self.serve(*GROUP, "--session-key", f"{name}.key", "--instance-name", name, **there)
        self.serve("--instance-name", "private", **there)
        ours = [*GROUP, "--session-key", "ours.key"]
        self.serve(*ours, "--instance-name", "near")

        self.assertEqual(self.states(), {"near": "running"})
        expected = {"near": "running", "ours": "running", "theirs": "no access"}
        eventually(lambda: self.states(*ours) == expected, lambda: self.states(*ours))
        self.assertIn("map Lobby", self.sessions(*ours, "exec", "ours", "status").stdout)
        self.assertIn("needs its key", self.sessions(*ours, "exec", "theirs", "status", status=1).stderr)


def main():
    outer = os.environ.get("TROUPE_OUTER_NAMESPACE")
    if outer and outer != namespace_of("self"):
        unittest.main()
    try:
        run(*ENTER, "ip", "link", "add", "near", "type", "veth", "peer", "name", "far")
    except (OSError, subprocess.CalledProcessError) as error:
        print("skipped: cannot make network namespaces here:", getattr(error, "stderr", error))
        sys.exit(SKIPPED)
    os.environ["TROUPE_OUTER_NAMESPACE"] = namespace_of("self")
    os.execvp(ENTER[0], [*ENTER, sys.executable, *sys.argv])


if __name__ == "__main__":
    main()
