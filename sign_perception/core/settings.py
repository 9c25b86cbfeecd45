"""The user's settings, declared once for the nodes, the launch files, the CLI and Python."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from sign_perception.core.errors import SignPerceptionError

Value = TypeVar("Value", str, bool, int, float)


@dataclass(frozen=True)
class Setting(Generic[Value]):
    """One setting. The type of `default` is the type of its values."""

    name: str
    default: Value
    description: str
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    live: bool = False
    """Whether the setting can be changed on a running node."""
    numbers_are_text: bool = True
    """Whether an integer is accepted as text. YAML reads 007 as 7, so a label must be quoted."""
    is_list: bool = False
    """Whether the value is a list of entries, which a node also accepts as a string array."""

    def validate_value(self, value: Value) -> Value:
        """Return `value`, or raise `SignPerceptionError` if it is outside the allowed values."""
        if self.choices and value not in self.choices:
            raise SignPerceptionError(f'{self.name} is one of {self.allowed_values}, not "{value}"')
        if self.limits and not self.limits[0] <= float(value) <= self.limits[1]:
            raise SignPerceptionError(f"{self.name} is from {self.allowed_values}, not {value}")
        return value

    @property
    def allowed_values(self) -> str:
        """The range or the choices as text, which is empty if any value is allowed."""
        return "{:g} to {:g}".format(*self.limits) if self.limits else ", ".join(self.choices)


LANGUAGE = Setting("language", "ase", "The ISO 639-3 code of the sign language.", live=True)
MODE = Setting(
    "mode",
    "auto",
    "What to recognise; auto is words and letters, as far as the language has models for them.",
    choices=("auto", "words", "letters", "digits"),
    live=True,
)
MODEL = Setting(
    "model", "", "A model directory made by train or teach; it records its language.", live=True
)
VOCABULARY = Setting(
    "vocabulary",
    "",
    "The signs to recognise, comma-separated, or @FILE with one a line; empty is the model's list.",
    live=True,
    is_list=True,
)
EXPECTED_WORDS = Setting(
    "expected_words",
    "",
    "The names or numbers that spelling is matched against, comma-separated, or @FILE.",
    live=True,
    is_list=True,
)
WORD_PAUSE_S = Setting(
    "word_pause_s",
    1.1,
    "The seconds without a letter after which a spelled word ends while the hand stays raised.",
    limits=(0.5, 10.0),
    live=True,
)
THRESHOLD = Setting(
    "threshold",
    0.0,
    "The confidence below which a result is rejected; 0 selects the model's own value.",
    limits=(0.0, 1.0),
    live=True,
)
TEACHING = Setting("teaching", True, "Let other nodes teach and remove signs.")
NETWORKS = Setting(
    "networks", "", "The directory of the tracking networks; empty is the user's cache."
)
DETECTOR = Setting(
    "detector", "", "The directory of a trained CenterNet, to track boxes instead of keypoints."
)
ROTATION = Setting(
    "rotation",
    "auto",
    "The clockwise rotation in degrees that makes the camera's image upright.",
    choices=("auto", "0", "90", "180", "270"),
)
AUTOSTART = Setting(
    "autostart", True, "Configure and activate at start; false leaves that to a lifecycle manager."
)
IMAGE_TOPIC = Setting("image_topic", "image", "The camera's topic.")
COMPRESSED = Setting("compressed", False, "Use the compressed images on image_topic/compressed.")
SOURCE = Setting(
    "source",
    "",
    "A video, photo, bag, webcam (0, /dev/video2), sim, sim:WORD,WORD or sim-live to play.",
)
BAG_TOPIC = Setting("bag_topic", "", "The image topic to read, in a bag that has several.")
LOOP = Setting("loop", False, "Play the source again each time that it ends.")
DATASET = Setting("dataset", "~/sign_dataset", "The directory that takes are added to.")
LABEL = Setting("label", "", "The label of the next take.", live=True, numbers_are_text=False)
SIGNER = Setting("signer", "", "A name or a code for the person who signs.", live=True)
HAND = Setting("hand", "right", "The dominant hand.", choices=("right", "left"), live=True)
KEYPOINTS_ONLY = Setting("keypoints_only", False, "Store keypoints, and no image of the person.")
LIVE_SPEECH = Setting("live_speech", False, "Also start the bridge to ROS4HRI's LiveSpeech.")
VOICE = Setting("voice", "anonymous_speaker", "The ROS4HRI voice id that signs are published as.")
LOCALE = Setting("locale", "", "The locale that LiveSpeech messages carry, such as en_US.")
SCREEN = Setting("screen", False, "Also start the screen node, which serves the visitor's page.")
SCREEN_HOST = Setting(
    "screen_host", "127.0.0.1", "The address to serve the pages on; any other requires a token."
)
SCREEN_PORT = Setting(
    "screen_port", 8080, "The port to serve the pages on; 0 selects a free one.", limits=(0, 65535)
)
SCREEN_LANGUAGE = Setting("screen_language", "en", "The language of the pages' texts: en or es.")

RECOGNIZER = (LANGUAGE, MODE, MODEL, VOCABULARY, EXPECTED_WORDS, WORD_PAUSE_S, THRESHOLD)
TRACKER_BACKEND = (NETWORKS, DETECTOR, ROTATION)
TRACKER = (IMAGE_TOPIC, COMPRESSED, *TRACKER_BACKEND)
TAKE = (LABEL, SIGNER, HAND)
RECORDER = (DATASET, *TAKE, KEYPOINTS_ONLY, IMAGE_TOPIC, COMPRESSED)
CAMERA = (IMAGE_TOPIC, COMPRESSED, SOURCE, BAG_TOPIC, LOOP, LANGUAGE)
SPEECH_BRIDGE = (VOICE, LOCALE)
SCREEN_NODE = (SCREEN_HOST, SCREEN_PORT, SCREEN_LANGUAGE)
