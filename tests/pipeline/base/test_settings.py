import pytest

from pipeline.base.settings import BadSetting
from pipeline.providers.registry import load_settings

SMTP = {"EMAIL_PROVIDERS": "smtp", "PUBLIC_URL": "https://example.com", "EMAIL_FROM": "a@example.com"}


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"SEND_WINDOW": "0"}, "SEND_WINDOW"),
        ({"RETRY_DELAYS": "1s,soon"}, "RETRY_DELAYS"),
        ({"EMAIL_PROVIDERS": "pigeon"}, "EMAIL_PROVIDERS"),
        ({"EMAIL_PROVIDERS": "capture,smtp"}, "EMAIL_PROVIDERS"),
        ({"EMAIL_PROVIDERS": "sendgrid"}, "PUBLIC_URL"),
        ({"EMAIL_FROM": "Support"}, "EMAIL_FROM"),
        ({"DATABASE_URL": "postgresql://eva:hunter2@127.0.0.1/db"}, "SECRET_KEY"),
        (SMTP, "SMTP_URL"),
        (SMTP | {"SMTP_URL": "smtp://eva:hunter2@127.0.0.1:port"}, "SMTP_URL"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_shown(monkeypatch, given, named):
    for name, value in given.items():
        monkeypatch.setenv(f"ZVONEK_{name}", value)
    with pytest.raises(BadSetting, match=f"^ZVONEK_{named}: ") as raised:
        load_settings(_env_file=None)
    assert "hunter2" not in raised.value.message


def test_the_generated_key_is_kept_and_private(tmp_path):
    first, second = (load_settings(_env_file=None, data_dir=tmp_path).signing_keys() for _ in range(2))
    assert first == second and (tmp_path / "secret-key").stat().st_mode & 0o077 == 0
