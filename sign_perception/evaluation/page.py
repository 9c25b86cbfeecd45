"""A report as one HTML page that loads no other file."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sign_perception.evaluation.plots import plot_confusion, plot_threshold_curve
from sign_perception.evaluation.report import SCORE_TITLES, format_score
from sign_perception.evaluation.thumbnail import THUMBNAIL_SIZE, Polyline

MAX_LISTED_ERRORS = 200


def list_errors(report: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the results that are not correct: wrong text first, then by falling confidence."""
    errors = [result for result in report["results"] if not result["correct"]]
    return sorted(errors, key=lambda result: (not result["said"], -(result["confidence"] or 0)))


def render_report_page(report: dict[str, Any], thumbnails: Mapping[str, list[Polyline]]) -> str:
    """Return the page. `thumbnails` maps the paths of the listed errors to their figures."""
    environment = Environment(
        loader=PackageLoader("sign_perception.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["score"] = format_score
    thresholds = {name: value for name, value in report["settings"].items() if "threshold" in name}
    return environment.get_template("report.html.jinja").render(
        report=report,
        score_titles=SCORE_TITLES,
        confusion_url=plot_confusion(report["confusion"]),
        curve_url=plot_threshold_curve(report["threshold_curve"], thresholds),
        errors=list_errors(report),
        max_listed_errors=MAX_LISTED_ERRORS,
        thumbnails=thumbnails,
        thumbnail_size=THUMBNAIL_SIZE,
    )
