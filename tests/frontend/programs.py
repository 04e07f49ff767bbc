"""Real processes for the frontend's tests. They meet in a runtime folder of the test's own."""

import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BIN = Path(os.environ["TROUPE_BIN_DIR"])
PATIENCE = 60
SKIPPED = 77


def eventually(attempt, describe=lambda: ""):
    """Repeats `attempt` until it gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (outcome := attempt()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain: {describe()}")
        time.sleep(0.05)
    return outcome


class Program:
    def __init__(self, command, folder, environment):
        descriptor, self.file = tempfile.mkstemp(dir=folder)
        self.process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=descriptor, stderr=descriptor, text=True
        )
        os.close(descriptor)

    def output(self):
        return Path(self.file).read_text()

    def expect(self, pattern):
        return eventually(lambda: re.search(pattern, self.output()), lambda: f"{pattern} in:\n{self.output()}")

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def end(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="troupe-", ignore_cleanup_errors=True)
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def environment(self, machine):
        """Programs of different machines share no runtime folder."""
        return {**os.environ, "TROUPE_RUNTIME_DIR": str(self.folder / machine)}

    def start(self, name, *arguments, machine="here", prefix=()):
        program = Program([*prefix, BIN / name, *arguments], self.folder, self.environment(machine))
        self.addCleanup(program.end)
        return program

    def lobby(self, *arguments, **options):
        # The time limit ends it even if the test is killed.
        return self.start("lobby", *arguments, "--for", "300", **options)

    def serve(self, *arguments, where="Lobby?MinPlayers=9", **options):
        server = self.lobby("server", where, "--port", "0", *arguments, **options)
        server.address = server.expect(r"listening on (\S+)\n")[1]
        return server

    def join(self, server, name, *arguments):
        client = self.lobby("client", f"{server.address}?Name={name}", *arguments)
        client.expect("I am ")
        return client

    def sessions(self, *arguments, status=0, wait=PATIENCE):
        """Runs troupe-sessions to its end."""
        command = [BIN / "troupe-sessions", "--wait", str(wait), *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment("here"), capture_output=True, text=True, timeout=2 * PATIENCE
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done
