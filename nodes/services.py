"""What the steps depend on. It is passed in when the graph is built, never global."""

from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel

from ..models.catalog import named_llm
from ..models.llm import Llm
from ..sources import Source
from ..sources.library import Library
from ..utils.settings import Settings


@dataclass
class Services:
    settings: Settings
    llm: Llm
    detection_llm: Llm
    retrievers: Sequence[Source] = ()

    @classmethod
    def create(
        cls, settings: Settings, model: BaseChatModel | None = None, retrievers: Sequence[Source] = ()
    ) -> "Services":
        if model is None:
            llm = named_llm(settings.model_name, settings)
        else:
            llm = Llm.of(model, settings.context_tokens)
        detection_llm = named_llm(settings.detection_model, settings) if settings.detection_model else llm
        return cls(settings, llm, detection_llm, retrievers)

    def library(self, specs: Sequence[str], web: bool) -> Library:
        return Library(self.settings, specs, web=web, extra=self.retrievers)
