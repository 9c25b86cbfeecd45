/* The visitor's page: the idle screen, the question, the picture and the feedback. */
(function () {
  "use strict";

  var MIN_TEXT_SCALE = 0.5;
  var NEXT_QUESTION_WAIT_MS = 400;
  var texts = page.texts.visitor;
  var getElement = page.getElement;
  var setText = page.setText;
  var state = null;
  var closeTimer = null;
  var answerInput = createAnswerInput(render);
  var enablePicture = page.watchPicture("/picture", getElement("picture"));

  /* Reduce the font size until the content fits. Content that is still too long gets more room. */
  function fitText(element) {
    var sizePx, scale;
    element.className = element.style.fontSize = "";
    sizePx = parseFloat(getComputedStyle(element).fontSize);
    for (scale = 0.95; scale > MIN_TEXT_SCALE - 0.01; scale -= 0.05) {
      if (element.scrollHeight <= element.clientHeight + 1) {
        return;
      }
      element.style.fontSize = sizePx * scale + "px";
    }
    element.className = "overflowing";
  }

  var fitTextsOnChange = page.renderOnChange(function () {
    fitText(getElement("prompt"));
    fitText(getElement("feedback-content"));
  });

  function getInstruction(question) {
    if (!state.picture) {
      return question ? texts.instructions.touch : "";
    }
    if (!question) {
      return state.statement ? "" : texts.instructions.none;
    }
    return texts.instructions[question.count ? "choices" : question.mode];
  }

  /* Return the icon's name and the texts of the feedback panel. */
  function describeFeedback(status, feedback) {
    if (status.partial_text) {
      return {icon: "hand", label: texts.spelling, letters: status.partial_text};
    }
    if (answerInput.hasFailed) {
      return {icon: "question", text: texts.not_sent, advice: texts.tap_again};
    }
    if (status.signing && !(feedback && feedback.kind === "answered")) {
      return {icon: "hand", text: texts.watching};
    }
    switch (feedback && feedback.kind) {
      case "answered":
      case "recognized":
        return {icon: "check", label: texts[feedback.kind], text: feedback.text};
      case "unmatched":
        return {icon: "question", text: texts.not_understood,
          advice: page.formatText(texts.unmatched, {text: feedback.text.toUpperCase()})};
      case "rejected":
        return {icon: "question", text: texts.not_understood,
          advice: texts.advice[feedback.reason] || texts.advice.low_confidence};
      case "timeout":
        return {icon: "clock", text: texts.time_is_up};
      default:
        return {icon: "hand", advice: getInstruction(state.question)};
    }
  }

  var renderFeedback = page.renderOnChange(function (feedback) {
    var text = getElement("feedback-text");
    getElement("feedback").className = "show-" + feedback.icon;
    setText(getElement("feedback-label"), feedback.label || "");
    setText(getElement("feedback-advice"), feedback.advice || "");
    text.textContent = feedback.text || "";
    (feedback.letters || "").split("").forEach(function (letter) {
      page.appendElement(text, "span", letter, letter === " " ? "" : "letter");
    });
  });

  function renderTimer(question) {
    getElement("timer").hidden = getElement("time-track").hidden = !question;
    if (question) {
      setText(getElement("seconds"), page.formatText(texts.seconds, {count: question.remaining_s}));
      getElement("time-bar").style.width =
        Math.min(100 * question.remaining_s / question.timeout_s, 100) + "%";
    }
  }

  function renderIdleScreen() {
    var name = !state ? "connecting" : state.status ? state.status.framing : "unavailable";
    var idle = texts.idle[name] || texts.idle.nobody;
    setText(getElement("idle-title"), idle.title);
    setText(getElement("idle-detail"), idle.detail);
  }

  function render() {
    var view = state || {};
    var status = view.status || {};
    var question = view.question || null;
    var isIdle = !(status.present || question || view.statement || view.feedback);
    var prompt = question ? question.prompt || texts.default_prompt : view.statement;
    var feedback = isIdle ? {} : describeFeedback(status, view.feedback);
    var advice = (question || status.present) && texts.framing[status.framing];
    var conversation = getElement("conversation");

    enablePicture(Boolean(view.picture));
    renderIdleScreen();
    getElement("idle").hidden = !isIdle;
    conversation.hidden = isIdle;
    conversation.className = [
      question ? "asking" : "",
      answerInput.hasChart ? "with-chart" : "",
      answerInput.hasSearch ? "with-search" : "",
      feedback.text || feedback.letters || feedback.advice ? "" : "without-feedback",
      view.picture ? "" : "without-picture",
      question || view.picture ? "" : "without-camera"
    ].join(" ");
    setText(getElement("prompt"), prompt || (status.present ? texts.greeting : ""));
    getElement("framing").hidden = !advice;
    setText(getElement("framing-text"), advice || "");
    renderTimer(question);
    renderFeedback(feedback);
    fitTextsOnChange([prompt, feedback, conversation.className, innerWidth, innerHeight]);
  }

  /* A closed question stays briefly, so that the layout does not flash before the next one. */
  function setState(newState) {
    var isBetweenQuestions = state && state.question && newState && newState.picture &&
      !newState.question && !newState.statement &&
      state.status && newState.status.signer_id === state.status.signer_id;
    if (isBetweenQuestions) {
      newState.question = state.question;
      closeTimer = closeTimer || setTimeout(function () {
        state.question = null;
        setState(state);
      }, NEXT_QUESTION_WAIT_MS);
    } else {
      clearTimeout(closeTimer);
      closeTimer = null;
    }
    state = newState;
    answerInput.setQuestion(state && state.question);
    render();
  }

  addEventListener("resize", render);
  page.watchState("/state", setState);
})();
