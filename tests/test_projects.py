import pytest

from console.projects import checkout_root, first_commits, origin_of, remote_name
from tests.support.git import clone, commit, git, repository


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/acme/shop",
        "HTTPS://Example.COM:443/Acme/Shop.git/",
        "http://www.example.com//acme/shop/.git",
        "git@example.com:acme/shop.git",
        "example.com:/acme/shop",
        "ssh://git@ssh.example.com:2222/acme/shop.git",
        "git+ssh://git@example.com/acme/shop",
        "https://example.com/scm/acme/shop.git",
        "git@ssh.example.com:v3/acme/shop",
        "https://acme@example.com/acme/_git/shop",
        "https://dev:hunter2@example.com/acme/shop.git",
        "https://dev@corp:hunter@2@example.com/acme/shop",
        "https://example.com/acme/shop.git?token=hunter2#hunter2",
        "dev:hunter2@example.com:acme/shop",
        "hg::https://hunter2@example.com/acme/shop",
    ],
)
def test_every_spelling_of_a_remote_has_one_name(url):
    assert remote_name(url) == "example.com/acme/shop"


@pytest.mark.parametrize(
    "url",
    [
        "https://dev:hunter/2@example.com/acme/shop",
        "https://dev:12/hunter@example.com/acme/shop",
        "https://hunter#2@example.com/acme/shop",
        "dev:hunter/2@example.com:acme/shop",
        "ext::sshpass -p hunter2 ssh example.com",
        "https://[broken/shop",
    ],
)
def test_an_address_whose_credential_cannot_be_cut_out_is_not_used(url):
    assert remote_name(url) is None


def test_git_expands_a_remotes_shorthand(checkout):
    git(checkout, "config", "url.https://hunter2@example.com/.insteadOf", "ex:")
    git(checkout, "remote", "add", "origin", "ex:acme/shop")
    assert origin_of(checkout) == (checkout, ["example.com/acme/shop"])


def test_git_says_where_the_root_is_also_inside_one_of_its_hooks(checkout, tmp_path, monkeypatch):
    (checkout / "src/.git").mkdir(parents=True)
    monkeypatch.setenv("GIT_DIR", str(repository(tmp_path / "other") / ".git"))
    assert checkout_root(checkout / "src") == checkout


def test_the_first_commit_outlasts_a_merged_history_and_a_shallow_clone_has_none(
    checkout, tmp_path
):
    first = git(checkout, "rev-parse", "HEAD")
    git(checkout, "fetch", repository(tmp_path / "vendor"))
    git(checkout, "merge", "--allow-unrelated-histories", "-m", "Merge", "FETCH_HEAD")
    commit(checkout)
    assert first_commits(checkout) == [first]
    assert first_commits(clone(checkout, tmp_path / "ci", "--depth=1")) == []
