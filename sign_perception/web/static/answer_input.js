/* The touch controls of the visitor's page: choices, the text field and the alphabet chart. */
var createAnswerInput = function (handleChange) {
  "use strict";

  var MAX_CHOICES_WITHOUT_SEARCH = 8;
  var MAX_CHOICES_IN_ONE_COLUMN = 4;
  var CHART_TIMEOUT_MS = 30000; // The server draws a chart on its first use.
  var CHART_RETRY_MS = 1000;
  var texts = page.texts.visitor;
  var getElement = page.getElement;
  var field = getElement("answer-text");
  var question = null;
  var isChartOpen = false;
  var charts = {};
  var input = {hasFailed: false, hasChart: false, hasSearch: false, setQuestion: setQuestion};

  function sendAnswer(body) {
    var key = question.key;
    page.sendRequest("/answer", {query: {question: key}, body: body}, function (request) {
      var isClosed = request.status === 409 || !question || question.key !== key;
      input.hasFailed = request.status !== 204 && !isClosed;
      handleChange();
    });
  }

  function renderChoices(result) {
    var list = getElement("choices");
    var hiddenCount = result.count - result.choices.length;
    var note = hiddenCount ? page.formatText(texts.more_choices, {count: hiddenCount}) : "";
    page.setText(list, "");
    list.scrollTop = 0;
    list.className = question && question.count > MAX_CHOICES_IN_ONE_COLUMN ? "two-columns" : "";
    result.choices.forEach(function (choice) {
      var button = page.appendElement(list, "button", choice.text);
      button.dir = "auto";
      button.onclick = function (event) {
        // The second tap of a double tap may land on a choice of the next question.
        if (event.detail <= 1) {
          sendAnswer({choice: choice.index});
        }
      };
    });
    page.setText(getElement("choices-note"), field.value && !result.count ? texts.no_match : note);
  }

  function handleTyping() {
    var query = {question: question.key, query: field.value};
    if (question.count) {
      page.sendRequest("/choices", {query: query, type: "json"}, function (request) {
        if (request.status === 200 && question && field.value === query.query) {
          renderChoices(request.response);
        }
      });
    } else if (question.mode === "digits") {
      field.value = field.value.replace(/\D/g, "");
    }
  }

  function getChartName() {
    return question.language + (question.mode === "digits" ? " digits" : " letters");
  }

  function loadChart() {
    var name = question && getChartName();
    var options = {query: {question: question && question.key}, type: "json", timeoutMs: CHART_TIMEOUT_MS};
    if (!name || charts[name]) {
      return;
    }
    charts[name] = []; // This prevents a second request while the first is open.
    page.sendRequest("/chart", options, function (request) {
      if (request.status === 200) {
        charts[name] = request.response;
        renderChart();
        handleChange();
      } else {
        delete charts[name];
        setTimeout(loadChart, CHART_RETRY_MS);
      }
    });
  }

  /* Each tile is also a key, so that a kiosk without an on-screen keyboard can be typed on. */
  function renderChart() {
    var chart = getElement("chart");
    var toggle = getElement("chart-toggle");
    var tiles = (question && question.mode !== "words" && charts[getChartName()]) || [];
    var columnCount = tiles.length > 12 ? Math.ceil(tiles.length / 2) : tiles.length;
    input.hasChart = isChartOpen && tiles.length > 0;
    chart.hidden = !input.hasChart;
    toggle.hidden = !tiles.length;
    page.setText(toggle, isChartOpen ? texts.hide_chart : texts.show_chart);
    page.setText(chart, "");
    (input.hasChart ? tiles : []).forEach(function (tile) {
      var button = page.appendElement(chart, "button", "", "tile");
      var image = page.appendElement(button, "img");
      image.src = tile.image;
      image.alt = "";
      page.appendElement(button, "span", tile.symbol);
      button.style.width = 100 / columnCount - 0.01 + "%";
      button.disabled = getElement("answer-form").hidden;
      button.onclick = function () {
        field.value = (field.value + tile.symbol).slice(0, field.maxLength);
        handleTyping();
      };
    });
  }

  function setQuestion(newQuestion) {
    var count = newQuestion ? newQuestion.count : 0;
    var mode = newQuestion && !count ? newQuestion.mode : "";
    var hint = count ? texts.search : mode === "digits" ? texts.type_number : texts.type_text;
    if ((question && question.key) === (newQuestion && newQuestion.key)) {
      return;
    }
    question = newQuestion;
    input.hasFailed = false;
    input.hasSearch = count > MAX_CHOICES_WITHOUT_SEARCH;
    isChartOpen = mode === "letters" || mode === "digits";
    field.blur();
    field.value = "";
    field.type = mode === "digits" ? "tel" : "text";
    field.placeholder = hint;
    field.setAttribute("aria-label", hint);
    getElement("answer-form").hidden = !mode && !input.hasSearch;
    getElement("send").hidden = !mode;
    renderChoices(question || {choices: [], count: 0});
    renderChart();
    loadChart();
  }

  field.oninput = handleTyping;
  getElement("erase").onclick = function () {
    field.value = field.value.slice(0, -1);
    handleTyping();
  };
  getElement("chart-toggle").onclick = function () {
    isChartOpen = !isChartOpen;
    renderChart();
    handleChange();
  };
  getElement("answer-form").onsubmit = function (event) {
    event.preventDefault();
    if (!question.count && field.value.trim()) {
      sendAnswer({text: field.value});
    } else {
      field.focus();
    }
  };
  question = {key: ""};
  setQuestion(null);
  return input;
};
