"""A seeded Hypothesis decorator that generates the strings that a ROS message can carry."""

import json

from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

TEXTS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30)
JSON_VALUES = st.none() | st.booleans() | st.floats() | st.integers() | st.text() | st.lists(TEXTS)
FIELD_NAMES = st.sampled_from(["prompt", "choices", "mode", "timeout_s", "text"])
QUESTIONS = st.dictionaries(FIELD_NAMES, JSON_VALUES).map(lambda d: json.dumps({"id": "q", **d}))
EXAMPLES = ("@~names.txt", "../../..", "a" * 5000, "%s %n", "[" * 5000)


def given_arbitrary_text(test):
    """Call `test` with a `text` argument for each of `EXAMPLES` and for 20 generated strings."""
    test = given(text=TEXTS | TEXTS.map("@{}".format) | TEXTS.map("~{}".format) | QUESTIONS)(test)
    for text in EXAMPLES:
        test = example(text=text)(test)
    return settings(
        max_examples=20,
        derandomize=True,
        deadline=None,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
    )(test)
