"""Every setting, in one place. Arguments beat the environment, which beats `.env`."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ..state.vocabulary import DetectorMode
from .errors import InvalidSetting

DEFAULT_OPENAI_MODEL = "openai:gpt-5.4-mini"


def _model_name(value: str) -> str:
    provider, _, name = value.partition(":")
    if value != "embedded" and not (provider in ("openai", "embedded") and name.strip()):
        raise ValueError("use openai:NAME, embedded, or embedded:X for a hub model or a GGUF file")
    return value


def _http_url(value: str) -> str:
    if not value.startswith(("http://", "https://")):
        raise ValueError("use a URL that starts with http:// or https://")
    return value


ModelName = Annotated[str, AfterValidator(_model_name)]
HttpUrl = Annotated[str, AfterValidator(_http_url)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Probability = Annotated[float, Field(ge=0, le=1)]
Paths = Annotated[list[str], NoDecode]


def _named(variable: str, default: Any = None, **limits: Any) -> Any:
    return Field(default, validation_alias=variable, **limits)


class Settings(BaseSettings):
    """A field is read from `SEGUE_<FIELD>` unless it names its own variable."""

    model_config = SettingsConfigDict(
        env_prefix="SEGUE_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        populate_by_name=True,
        str_strip_whitespace=True,
        hide_input_in_errors=True,
    )

    home: Folder = Field(default_factory=lambda: user_data_path("segue"))
    cache_dir: Folder = Field(default_factory=lambda: user_cache_path("segue"))
    database_url: SecretStr | None = None
    lock_timeout: float = Field(30, ge=0)

    model: ModelName | None = None
    context_tokens: int | None = Field(None, ge=1024)
    timeout: float = Field(120, gt=0)
    max_retries: int = Field(2, ge=0, le=10)
    openai_api_key: SecretStr | None = _named("OPENAI_API_KEY")
    openai_base_url: HttpUrl | None = _named("OPENAI_BASE_URL")
    detectors: DetectorMode = "auto"

    sources: Paths = []
    search: Literal["ddgs", "tavily", "searxng", "off"] = "ddgs"
    searxng_url: HttpUrl | None = None
    tavily_url: HttpUrl = "https://api.tavily.com"
    tavily_api_key: SecretStr | None = _named("TAVILY_API_KEY")
    allow_private_urls: bool = False
    team_dirs: Paths = []

    server_token: SecretStr | None = None
    server_origins: Paths = []
    tokens: SecretStr | None = None

    check_interval: int = _named("AGENT_CHECK_INTERVAL", 3, ge=1)
    analysis_messages: int = _named("AGENT_ANALYSIS_MESSAGES", 6, ge=2)
    min_confidence: Probability = _named("AGENT_MIN_CONFIDENCE", 0.75)
    auto_run_confidence: Probability = _named("AGENT_AUTO_RUN_CONFIDENCE", 0.95)
    auto_suggest: bool = _named("AGENT_AUTO_SUGGEST", True)
    auto_run: bool = _named("AGENT_AUTO_RUN", False)
    adapt_thresholds: bool = _named("AGENT_ADAPT_THRESHOLDS", True)
    detection_model: str | None = _named("AGENT_DETECTION_MODEL")

    @field_validator("sources", "team_dirs", "server_origins", mode="before")
    @classmethod
    def _split(cls, value: Any) -> list[str]:
        items = value.split(",") if isinstance(value, str) else map(os.fspath, value)
        return [item.strip() for item in items if item.strip()]

    @field_validator("detectors", "search", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("detection_model")
    @classmethod
    def _openai_unless_said(cls, value: str | None) -> str | None:
        if value is None:
            return None
        return _model_name(value if value.startswith(("openai:", "embedded")) else f"openai:{value}")

    @field_validator("database_url")
    @classmethod
    def _postgres_only(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not value.get_secret_value().startswith(("postgresql://", "postgres://")):
            raise ValueError("use a postgresql:// URL, or unset it for SQLite")
        return value

    @property
    def model_name(self) -> str:
        has_endpoint = self.openai_api_key or self.openai_base_url
        return self.model or (DEFAULT_OPENAI_MODEL if has_endpoint else "embedded")


def variable_of(field: str) -> str:
    known = Settings.model_fields.get(field)
    return str(known.validation_alias or f"SEGUE_{field}").upper() if known else field.upper()


def load_settings(**overrides: Any) -> Settings:
    if unknown := sorted(overrides.keys() - Settings.model_fields.keys()):
        raise InvalidSetting(
            f"Unknown setting {unknown[0]!r}. Use one of: {', '.join(Settings.model_fields)}."
        )
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        # The value is left out: it may be a secret.
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        raise InvalidSetting(f"{variable_of(str(first['loc'][0]))} is not valid: {reason}.") from None
    except (OSError, UnicodeError) as error:
        raise InvalidSetting(f"Cannot read .env ({error}). Save it as UTF-8.") from None
