import pytest

from segue.utils.errors import InvalidSetting
from segue.utils.settings import DEFAULT_OPENAI_MODEL, load_settings


def test_arguments_beat_the_environment_which_beats_dotenv(home, monkeypatch):
    dotenv = "AGENT_CHECK_INTERVAL=7\nSEGUE_TIMEOUT=7\nexport AGENT_MIN_CONFIDENCE='0.7'\n"
    dotenv += "SEGUE_SOURCES=a b, c\nOTHER=1\n"
    (home.parent / ".env").write_text(dotenv, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.setenv("SEGUE_TIMEOUT", "8")
    monkeypatch.setenv("AGENT_CHECK_INTERVAL", "8")
    settings = load_settings(check_interval=9)
    assert (settings.check_interval, settings.timeout, settings.min_confidence) == (9, 8, 0.7)
    assert settings.sources == ["a b", "c"]


def test_the_model_follows_from_the_key(monkeypatch):
    monkeypatch.setenv("SEGUE_MODEL", "")
    assert load_settings().model_name == "embedded"
    monkeypatch.setenv("OPENAI_API_KEY", "sk-1")
    assert load_settings().model_name == DEFAULT_OPENAI_MODEL


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("SEGUE_MODEL", "gpt"),
        ("SEGUE_DETECTORS", "magic"),
        ("AGENT_MIN_CONFIDENCE", "75"),
        ("AGENT_CHECK_INTERVAL", "0"),
        ("AGENT_AUTO_RUN", "perhaps"),
        ("OPENAI_BASE_URL", "localhost:11434"),
        ("SEGUE_DATABASE_URL", "mysql://me:hunter2@db"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InvalidSetting, match=variable) as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)
