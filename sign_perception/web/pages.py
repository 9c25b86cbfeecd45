"""The pages' HTML, their texts in each language, and the images of the alphabet chart."""

import base64
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from sign_perception.core.errors import SignPerceptionError
from sign_perception.web.visitor_state import MAX_TEXT_LENGTH

WEB_DIRECTORY = Path(__file__).parent
STATIC_DIRECTORY = WEB_DIRECTORY / "static"
TEXTS_DIRECTORY = WEB_DIRECTORY / "texts"

_templates = Environment(
    loader=FileSystemLoader(WEB_DIRECTORY / "templates"), autoescape=True, undefined=StrictUndefined
)


def load_texts(language: str) -> dict[str, Any]:
    paths = {path.stem: path for path in sorted(TEXTS_DIRECTORY.glob("*.json"))}
    if language not in paths:
        raise SignPerceptionError(f'screen_language is one of {", ".join(paths)}, not "{language}"')
    return dict(json.loads(paths[language].read_bytes()))


def render_page(name: str, texts: dict[str, Any], *, token: str, edition: str) -> str:
    """Return the HTML of the page `name`. It reloads itself if the server's `edition` changes."""
    return _templates.get_template(f"{name}.html").render(
        page=name, texts=texts, token=token, edition=edition, max_text_length=MAX_TEXT_LENGTH
    )


@lru_cache(maxsize=8)
def build_chart(language: str, *, digits: bool) -> list[dict[str, str]]:
    """Return each letter or digit with a data URL of its hand shape, or [] if there are none."""
    from sign_perception.sources.sim.chart import draw_symbol_images  # Slow to import.

    try:
        images = draw_symbol_images(language, digits=digits)
    except SignPerceptionError:  # A user's own alphabet has no poses to draw.
        return []
    chart = []
    for symbol, rgb in images.items():
        jpeg = cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes()
        url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        chart.append({"symbol": symbol, "image": url})
    return chart
