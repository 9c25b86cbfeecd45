"""All thresholds of the recognizer."""

from dataclasses import dataclass, field

from sign_perception.core.config.arbiter import ArbiterConfig
from sign_perception.core.config.gate import GateConfig
from sign_perception.core.config.letters import LetterConfig
from sign_perception.core.config.taught import TaughtConfig
from sign_perception.core.config.teaching import TeachingConfig
from sign_perception.core.config.words import WordConfig


@dataclass(frozen=True)
class RecognitionConfig:
    """The configuration of each stage, which `load_recognizer` passes on."""

    gate: GateConfig = field(default_factory=GateConfig)
    words: WordConfig = field(default_factory=WordConfig)
    letters: LetterConfig = field(default_factory=LetterConfig)
    taught: TaughtConfig = field(default_factory=TaughtConfig)
    teaching: TeachingConfig = field(default_factory=TeachingConfig)
    arbiter: ArbiterConfig = field(default_factory=ArbiterConfig)
