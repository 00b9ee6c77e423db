"""One `[[reviewers]]` table of a policy."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from reviews.rules.globs import Globs
from reviews.rules.policy.agents import RECIPES, Agent
from reviews.rules.values import Setting
from reviews.rules.vocabulary import ReviewerKind, Role

Builtin = Literal["security", "correctness", "ghost_tests", "clean_code"]
Command = Annotated[list[str], Field(min_length=1)]
Seconds = Annotated[float, Field(gt=0, le=30 * 24 * 3600)]

_DEFAULT_TIMEOUT = 600
_REMOTE_TIMEOUT = 1500


class Reviewer(Setting):
    name: str = Field(min_length=1, max_length=100)
    role: Role = Role.REVIEWER
    lens: str = Field("", max_length=100)
    builtin: Builtin | None = None
    command: Command | None = None
    model: str | None = Field(None, pattern=r"^(openai|anthropic):.+$")
    remote: str | None = None
    forge: str | None = None
    file: str | None = Field(None, description="The digest of a finished report. Set by the ledger.")

    required: bool = True
    trial: bool = False
    timeout: Seconds | None = None
    analyser: bool | None = Field(None, description="By default, the format of its report decides.")
    reads: Globs | None = None
    brief: str = Field("", description="Text that is added to the brief of its lens.")
    family: str = Field("", description="The model family behind a command or a bot.")

    agent: Agent | None = Field(None, description="A coding agent, whose command the ledger knows.")
    tool: str = Field("", description="The linter of the catalogue that it stands for. Set by the ledger.")
    silent_when_clean: bool = Field(False, description="Exiting 0 with no output, or with `[]`, is a clean report.")
    checkout: bool = Field(True, description="False for a command that needs only its packet.")
    env: list[str] = Field([], description="Variables that a command may see beyond the basic ones.")

    base_url: str | None = Field(None, pattern=r"^https?://")
    api_key_env: str | None = None
    context_tokens: PositiveInt | None = None
    max_output_tokens: PositiveInt | None = None
    tools: bool | None = Field(None, description="Whether a model may read the code. By default, unless it votes.")
    max_steps: PositiveInt = 20

    @model_validator(mode="before")
    @classmethod
    def _forge_is_optional(cls, data: Any) -> Any:
        """The ledger cannot make a bot or a person on GitHub answer, so by default their silence only warns."""
        return {"required": False, **data} if isinstance(data, dict) and data.get("forge") else data

    @model_validator(mode="before")
    @classmethod
    def _agent_is_a_command(cls, data: Any) -> Any:
        recipe = isinstance(data, dict) and RECIPES.get(str(data.get("agent")))
        return recipe._asdict() | data if recipe else data

    @field_validator("lens", "builtin", mode="before")
    @classmethod
    def _one_spelling(cls, lens: object) -> object:
        return re.sub(r"[\s-]+", "_", lens.strip().lower()) if isinstance(lens, str) else lens

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in ReviewerKind) != 1:
            raise ValueError(f"'{self.name}' needs exactly one of builtin, command, agent, model, remote and forge")
        if self.role is not Role.REVIEWER and self.kind in (ReviewerKind.BUILTIN, ReviewerKind.FORGE):
            raise ValueError(f"'{self.name}' is a {self.kind} reviewer, which cannot be the {self.role}")
        if self.role is Role.FIXER and (self.model or self.agent):
            raise ValueError(f"'{self.name}' cannot be the fixer: that takes a command or a remote bot")
        return self

    @property
    def kind(self) -> ReviewerKind:
        return next(kind for kind in ReviewerKind if getattr(self, kind) is not None)

    @property
    def secret_env(self) -> list[str]:
        """The variables whose values are masked. An agent's recipe also names addresses and models."""
        return [name for name in self.env if not (self.agent or self.tool) or re.search(r"KEY|TOKEN|SECRET", name)]

    @property
    def seconds(self) -> float:
        return self.timeout or (_REMOTE_TIMEOUT if self.remote and self.role is not Role.FIXER else _DEFAULT_TIMEOUT)
