"""Real git repositories, whatever the git settings of whoever runs the tests."""

import os
import subprocess
import uuid

_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "Dev"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "dev@example.com"),
}


def git(folder, *arguments):
    environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
    command = ["git", *map(str, arguments)]
    done = subprocess.run(
        command, cwd=folder, env=environment | _SETTINGS, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, *options):
    """Each message is new, so that no two repositories have the same first commit by chance."""
    git(folder, "commit", "--allow-empty", "-m", uuid.uuid4(), *options)


def repository(folder, remote=None, commits=1):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--template=", "-b", "main")
    for _ in range(commits):
        commit(folder)
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def clone(source, folder, *options, remote=None):
    """With `remote`, the clone looks as if it had been made from there."""
    git(source, "clone", "--template=", *options, source.as_uri(), folder)
    if remote:
        git(folder, "remote", "set-url", "origin", remote)
    return folder
