"""The pages' sources: Chrome 44's syntax level, no external assets, and complete texts."""

import re
from typing import get_args

import pytest

from sign_perception.core.event import Reason
from sign_perception.dialogue.messages import Framing
from sign_perception.web.pages import STATIC_DIRECTORY, TEXTS_DIRECTORY, load_texts, render_page
from sign_perception.web.visitor_state import TEACHING_REASONS

ES5_NODE_TYPE = re.compile(
    "(Array|Assignment|Binary|Call|Conditional|Function|Logical|Member|New|Object|Sequence|This"
    "|Unary|Update)Expression"
    "|(Block|Break|Continue|DoWhile|Empty|Expression|For|ForIn|If|Return|Switch|Throw|Try|While)"
    "Statement"
    "|CatchClause|FunctionDeclaration|Identifier|Literal|Program|Property|SwitchCase"
    "|VariableDeclaration|VariableDeclarator"
)
NEWER_NODE_FLAGS = ("generator", "isAsync", "shorthand", "method")
NEWER_APIS = r"URLSearchParams|Object\.(assign|entries|values)|Array\.from|\.(includes|append)\("
NEWER_CSS = r"\bgrid\b|\b(var|clamp|min|max|is|has)\(|sticky|[ {;](gap|inset|aspect-ratio):"


def find_syntax_after_es5(source):
    """Return the constructs in `source` that ES5 lacks. The parser itself accepts ES2017."""
    esprima = pytest.importorskip("esprima")
    constructs = []

    def check_node(node, _metadata):
        if (
            not ES5_NODE_TYPE.fullmatch(node.type)
            or node.kind in ("let", "const")
            or node.operator in ("**", "**=")
            or (node.type == "Property" and node.computed)
            or any(getattr(node, flag) for flag in NEWER_NODE_FLAGS)
        ):
            constructs.append(node.type)

    tokens = esprima.parseScript(source, {"tokens": True}, check_node).tokens
    punctuation = "".join(token.value if token.type == "Punctuator" else " " for token in tokens)
    return constructs + re.findall(r",\)", punctuation)


@pytest.mark.parametrize(
    "source",
    ["let a", "a => a", "`a`", "f(...a)", "x = {a}", "x = {[a]: 1}", "f(a,)", "function f(a=1){}"],
)
def test_the_syntax_check_detects_newer_javascript(source):
    assert find_syntax_after_es5(source)


@pytest.mark.parametrize("path", sorted(STATIC_DIRECTORY.glob("*.js")), ids=lambda path: path.name)
def test_each_script_is_es5_and_never_writes_markup(path):
    source = path.read_text("utf-8")
    assert find_syntax_after_es5(source) == []
    assert not re.search(rf"{NEWER_APIS}|HTML|document\.write|\beval\(|https?:", source)


@pytest.mark.parametrize("path", sorted(STATIC_DIRECTORY.glob("*.css")), ids=lambda path: path.name)
def test_each_style_sheet_uses_only_what_chrome_44_has(path):
    rules = re.sub(r"/\*.*?\*/", "", path.read_text("utf-8"))
    assert not re.search(rf"{NEWER_CSS}|url\(|@import", rules)


def get_structure(texts):
    """Return the keys of `texts`, with the placeholders of each text."""
    if isinstance(texts, str):
        return sorted(re.findall(r"\{\w+\}", texts))
    items = texts.items() if isinstance(texts, dict) else enumerate(texts)
    return {key: get_structure(value) for key, value in items}


@pytest.mark.parametrize("language", [path.stem for path in sorted(TEXTS_DIRECTORY.glob("*.json"))])
def test_each_language_has_every_text(language):
    texts = load_texts(language)
    assert get_structure(texts) == get_structure(load_texts("en"))
    assert texts["visitor"]["advice"].keys() == {*get_args(Reason)} - {"", *TEACHING_REASONS}
    assert texts["visitor"]["framing"].keys() == {*get_args(Framing)} - {"ok"}
    for name in ("visitor", "operator"):
        html = render_page(name, texts, token='"><b>', edition="")
        assert f'lang="{language}"' in html
        assert not re.search(r"<b>|<leave>|//", html)
