import re
import stat
import tomllib
from pathlib import Path

import pytest

from console.config import (
    Settings,
    load_settings,
    save_settings,
    site_config_file,
    user_config_file,
)
from tests.support.refusals import refused


def put(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))


def test_the_example_explains_every_setting_with_a_value_that_works():
    example = (Path(__file__).parent.parent / "config.example.toml").read_text()
    switched_on = re.sub(r"^# (\w+ = )", r"\1", example, flags=re.MULTILINE)
    assert tomllib.loads(switched_on).keys() == Settings.model_fields.keys()
    put(user_config_file(), switched_on)
    settings = load_settings()
    for name in ("embedding_model", "theme", "read_only", "demo"):
        assert getattr(settings, name) == Settings.model_fields[name].default


def test_a_flag_beats_the_environment_then_the_users_file_then_the_sites(monkeypatch):
    put(site_config_file(), 'project = "site"\ntheme = "light"')
    assert load_settings().project == "site"
    put(user_config_file(), 'project = "user"')
    assert (load_settings().project, load_settings().theme) == ("user", "light")
    monkeypatch.setenv("LESSONDESK_PROJECT", "environment")
    assert load_settings(project=None).project == "environment"
    assert load_settings(project="flag").project == "flag"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_windows_saves_it(encoding):
    put(user_config_file(), '# mine\r\nProject = "Zürich"\r\nbackend = "Supabase"', encoding)
    assert (load_settings().project, load_settings().backend) == ("Zürich", "supabase")


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("them = 'dark'", "Did you mean theme?"),
        ("backend = 'sqlite'", "backend"),
        ("lessons_file = '~no_such_user/lessons.json'", "write ~/"),
        ("api_key = ld_secret", "line 1"),
        ("api_key = ['ld_secret']", "api_key"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(text, saying):
    put(user_config_file(), text)
    with refused("bad_setting", saying) as caught:
        load_settings()
    assert "secret" not in str(caught.value)


def test_saving_keeps_comments_and_makes_the_file_private():
    put(user_config_file(), '# mine\ntheme = "light"\nproject = "shop"\n')
    path = save_settings({"api_key": "ld_secret", "project": None})
    assert path.read_text() == '# mine\ntheme = "light"\napi_key = "ld_secret"\n'
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "secret" not in repr(load_settings())
