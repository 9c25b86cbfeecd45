/* The operator's page: diagnostics, recent events, a test question and the taught signs. */
(function () {
  "use strict";

  var texts = page.texts.operator;
  var getElement = page.getElement;
  var appendElement = page.appendElement;
  var setText = page.setText;
  var enablePicture = page.watchPicture("/operator/picture", getElement("picture"));

  function getValue(id) {
    return getElement(id).value;
  }

  /* Return the entry of `table` for `key`, or else `key` as plain words. */
  function translateKey(table, key) {
    return table.hasOwnProperty(key) ? table[key] : key.replace(/_/g, " ");
  }

  function formatPercent(fraction) {
    return Math.round(100 * fraction) + "%";
  }

  /* Send a command, and show the server's refusal, if any, in the form `formId`. */
  function sendCommand(name, body, formId) {
    page.sendRequest("/operator/" + name, {body: body}, function (request) {
      var error = request.status === 204 ? "" : request.response || texts.offline;
      setText(getElement(formId).querySelector(".error"), error);
    });
  }

  function bindForm(name, buildBody) {
    getElement(name + "-form").onsubmit = function (event) {
      event.preventDefault();
      sendCommand(name, buildBody(), name + "-form");
    };
  }

  function renderNodes(nodes) {
    var container = getElement("nodes");
    setText(container, "");
    nodes.forEach(function (node) {
      var heading = appendElement(container, "h3", translateKey(texts.nodes, node.name) + " ");
      var list;
      appendElement(heading, "span", texts.levels[node.level], "badge " + node.level);
      if (node.level !== "ok") {
        appendElement(container, "p", node.message || texts.stopped_advice, "problem");
      }
      list = appendElement(container, "dl");
      Object.keys(node.values).forEach(function (key) {
        var row = appendElement(list, "div");
        var value = node.values[key];
        appendElement(row, "dt", translateKey(texts.values, key));
        appendElement(row, "dd", value === "True" ? texts.yes : value === "False" ? texts.no : value);
      });
    });
  }

  function renderLog(entries) {
    var body = getElement("log");
    setText(body, "");
    entries.forEach(function (entry) {
      var row = appendElement(body, "tr");
      var kind = translateKey(texts.kinds, entry.by ? "answered_" + entry.by : entry.kind);
      var alternatives = entry.alternatives.map(function (pair) {
        return pair[0] + " " + formatPercent(pair[1]);
      });
      appendElement(row, "td", entry.time);
      appendElement(row, "td", kind);
      appendElement(row, "td", entry.text || translateKey(texts.reasons, entry.reason),
        entry.text ? "result" : "");
      appendElement(row, "td", alternatives.join(", "));
    });
    if (!entries.length) {
      appendElement(appendElement(body, "tr"), "td", texts.no_events).colSpan = 4;
    }
  }

  function renderTaughtSigns(takeCounts) {
    var list = getElement("taught");
    setText(list, "");
    takeCounts.forEach(function (pair) {
      var values = {label: pair[0], count: pair[1]};
      var item = appendElement(list, "li");
      var button;
      appendElement(item, "strong", values.label);
      appendElement(item, "span", page.formatText(values.count === 1 ? texts.take : texts.takes, values));
      button = appendElement(item, "button", texts.remove, "secondary");
      button.type = "button";
      button.onclick = function () {
        if (confirm(page.formatText(texts.confirm_removal, values))) {
          sendCommand("forget", {text: values.label}, "teach-form");
        }
      };
    });
    if (!takeCounts.length) {
      appendElement(list, "li", texts.no_taught_signs, "hint");
    }
    getElement("undo").hidden = !takeCounts.length;
  }

  function describeSigner(status) {
    if (!status) {
      return texts.no_recognizer;
    }
    if (status.partial_text) {
      return page.formatText(texts.spelling, {text: status.partial_text});
    }
    return status.signing ? texts.signing : translateKey(texts.framing, status.framing);
  }

  var updateNodes = page.renderOnChange(renderNodes);
  var updateLog = page.renderOnChange(renderLog);
  var updateTaughtSigns = page.renderOnChange(renderTaughtSigns);

  page.watchState("/operator/state", function (state) {
    var notice = state && state.teaching;
    enablePicture(Boolean(state));
    getElement("summary").className = state ? "" : "badge error";
    setText(getElement("summary"), state ? describeSigner(state.status) : texts.offline);
    setText(getElement("teaching"), notice ? page.formatText(texts.teaching[notice.kind], notice) : "");
    getElement("teach-controls").disabled = Boolean(notice) && notice.kind === "disabled";
    updateNodes(state ? state.nodes : []);
    if (state) {
      getElement("simulate-form").hidden = !state.simulator;
      updateLog(state.log);
      updateTaughtSigns(state.taught);
    }
  });

  bindForm("ask", function () {
    return {prompt: getValue("ask-prompt"), choices: getValue("ask-choices"), mode: getValue("ask-mode")};
  });
  bindForm("teach", function () {
    return {text: getValue("teach-label")};
  });
  bindForm("simulate", function () {
    return {text: getValue("simulate-text")};
  });
  getElement("undo").onclick = function () {
    sendCommand("undo", {}, "teach-form");
  };
})();
