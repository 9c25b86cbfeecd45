"""The docs and the RViz layout agree with the code."""

import re
from pathlib import Path

import pytest
import yaml

from sign_perception.core import topics
from sign_perception.nodes.launch_plan import NODE_SETTINGS, format_default, list_launch_settings

ROOT = Path(__file__).parents[1]
ROS_PAGE = (ROOT / "docs" / "ros.md").read_text()
TOPICS = {value for name, value in vars(topics).items() if name.isupper()} - {
    topics.OUTPUT_IMAGE_TOPICS
}


@pytest.mark.parametrize("setting", list_launch_settings([*NODE_SETTINGS]), ids=lambda s: s.name)
def test_each_setting_is_documented_as_it_is_declared(setting):
    name, default, description = setting.name, format_default(setting), setting.description
    assert f"| `{name}` | {f'`{default}` ' if default else ''}| {description} |" in ROS_PAGE


def test_each_topic_is_documented():
    assert set(re.findall(r"`([\w/]+)`", ROS_PAGE)) >= TOPICS


def test_the_rviz_layout_shows_both_images():
    layout = yaml.safe_load((ROOT / "config" / "sign_perception.rviz").read_text())
    shown = [display["Topic"]["Value"] for display in layout["Visualization Manager"]["Displays"]]
    assert shown == [f"/{topics.ANNOTATED}", f"/{topics.SKELETON}"]


def test_every_link_between_the_pages_leads_to_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/*.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in headings]
                assert anchor in anchors, f"{page.name}: {file}#{anchor}"
