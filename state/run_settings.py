"""What a caller can choose for one run."""

from pydantic import BaseModel, Field


class RunSettings(BaseModel):
    """The graph's context schema. No model or endpoint is here, so a remote caller cannot choose one."""

    sources: list[str] | None = Field(
        None, description="Folders, files or URLs to add to the thread's sources. An empty list forgets them."
    )
    web: bool | None = Field(None, description="Search the web as well. The thread remembers this.")
    skills: list[str] | None = Field(
        None, description="Skills to pin to the thread. An empty list goes back to those of its domain."
    )
    evidence_only: bool | None = Field(None, description="Research gives the passages, with no model call.")
    auto_suggest: bool | None = Field(None, description="Overrides AGENT_AUTO_SUGGEST.")
    auto_run: bool | None = Field(None, description="Overrides AGENT_AUTO_RUN.")
