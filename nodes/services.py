"""What the steps depend on. It is passed in when the graph is built, never global."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel

from ..detectors import (
    ChatFollowUpDetector,
    ConfirmationDetector,
    ContextDetector,
    CorrectionDetector,
    FollowUpDetector,
    InflectionDetector,
    ReviewDetector,
)
from ..knowledge.shelf import Shelf, load_shelf
from ..models.catalog import named_llm
from ..models.llm import Llm
from ..sources import Source
from ..sources.library import Library, resolve_sources
from ..utils.errors import InvalidInput
from ..utils.settings import Settings

log = logging.getLogger(__name__)


@dataclass
class Services:
    settings: Settings
    llm: Llm
    shelf: Shelf
    context: ContextDetector
    review: ReviewDetector
    correction: CorrectionDetector
    confirmation: ConfirmationDetector
    follow_up: FollowUpDetector
    inflection: InflectionDetector
    retrievers: Sequence[Source] = ()
    confined: bool = False
    """True behind a server, whose callers may name only paths inside the configured sources."""

    @classmethod
    def create(
        cls,
        settings: Settings,
        model: BaseChatModel | None = None,
        *,
        retrievers: Sequence[Source] = (),
        follow_up_detector: FollowUpDetector | None = None,
        confined: bool = False,
    ) -> "Services":
        llm = (
            named_llm(settings.model_name, settings)
            if model is None
            else Llm.of(model, settings.context_tokens)
        )
        judge = named_llm(settings.detection_model, settings) if settings.detection_model else llm
        mode = settings.detectors
        for spec in settings.sources:
            try:
                resolve_sources([spec])
            except InvalidInput as error:
                log.warning("In SEGUE_SOURCES: %s", error)
        return cls(
            settings=settings,
            llm=llm,
            shelf=load_shelf(settings),
            context=ContextDetector(judge, mode=mode),
            review=ReviewDetector(judge, mode=mode),
            correction=CorrectionDetector(judge, mode=mode),
            confirmation=ConfirmationDetector(judge, mode=mode),
            follow_up=follow_up_detector or ChatFollowUpDetector(judge, mode=mode),
            inflection=InflectionDetector(judge, mode=mode, window=settings.analysis_messages),
            retrievers=retrievers,
            confined=confined,
        )

    def library(self, specs: Sequence[str], web: bool) -> Library:
        return Library(self.settings, specs, web=web, extra=self.retrievers)
