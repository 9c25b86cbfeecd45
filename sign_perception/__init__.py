"""Sign language from a robot's camera: `Tracker` finds the signer, `Pipeline` reads the signs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sign_perception.core.errors import SignPerceptionError
    from sign_perception.core.event import Event
    from sign_perception.core.observation import Observation
    from sign_perception.pipeline.pipeline import Pipeline
    from sign_perception.tracking.tracker import Tracker

__version__ = "0.3.0"
__all__ = ["Event", "Observation", "Pipeline", "SignPerceptionError", "Tracker"]

# Loaded on first use: `ros2 launch` reads the settings under a Python that may lack LiteRT.
_EXPORTING_MODULES = {
    "Event": "core.event",
    "Observation": "core.observation",
    "Pipeline": "pipeline.pipeline",
    "SignPerceptionError": "core.errors",
    "Tracker": "tracking.tracker",
}


def __getattr__(name: str) -> Any:
    if name not in _EXPORTING_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTING_MODULES[name]}"), name)
