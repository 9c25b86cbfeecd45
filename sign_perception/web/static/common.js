/* Helpers for both pages. All scripts are ES5, because Pepper's tablet runs Chrome 44. */
var page = (function () {
  "use strict";

  var REQUEST_TIMEOUT_MS = 5000; // The server answers every poll within 2 s.
  var RETRY_DELAY_MS = 1000;
  var token = document.body.getAttribute("data-token");

  function getElement(id) {
    return document.getElementById(id);
  }

  /* Text reaches the document only through this function, so it is never parsed as markup. */
  function setText(element, text) {
    if (element.textContent !== text) {
      element.textContent = text;
    }
  }

  function appendElement(parent, tagName, text, className) {
    var element = parent.appendChild(document.createElement(tagName));
    setText(element, text || "");
    element.className = className || "";
    return element;
  }

  /* Replace each {name} in `template` with `values[name]`. */
  function formatText(template, values) {
    return template.replace(/\{(\w+)\}/g, function (match, name) {
      return values[name];
    });
  }

  /* Return a function that calls `render` only when its argument differs from the previous one. */
  function renderOnChange(render) {
    var previousJson;
    return function (value) {
      var json = JSON.stringify(value);
      if (json !== previousJson) {
        previousJson = json;
        render(value);
      }
    };
  }

  /* POST `options.body` as JSON if there is one, or else GET. Status 0 means no connection. */
  function sendRequest(path, options, handleResponse) {
    var request = new XMLHttpRequest();
    var query = options.query || {};
    var pairs = Object.keys(query).map(function (name) {
      return name + "=" + encodeURIComponent(query[name]);
    });
    var url = path + "?" + pairs.concat(token ? ["token=" + token] : []).join("&");
    request.open(options.body ? "POST" : "GET", url);
    request.responseType = options.type || "text";
    request.timeout = options.timeoutMs || REQUEST_TIMEOUT_MS;
    request.onloadend = function () {
      handleResponse(request);
    };
    request.send(options.body ? JSON.stringify(options.body) : null);
  }

  /* Long-poll `path` for ever, except while the tab is hidden or `isEnabled` returns false. */
  function pollChannel(path, type, isEnabled, handleResponse) {
    var version = "";

    function poll() {
      if (document.hidden || !isEnabled()) {
        version = "";
        setTimeout(poll, 100);
        return;
      }
      sendRequest(path, {query: {after: version}, type: type}, function (request) {
        if (request.status === 200) {
          version = request.getResponseHeader("X-Version");
        } else if (request.status !== 204) {
          version = "";
        }
        setTimeout(poll, request.status === 200 || request.status === 204 ? 0 : RETRY_DELAY_MS);
        handleResponse(request);
      });
    }

    poll();
  }

  /* Call `render` with each new state, or with null while the server cannot be reached. */
  function watchState(path, render) {
    pollChannel(path, "json", function () { return true; }, function (request) {
      if (request.status === 200) {
        if (request.getResponseHeader("X-Edition") !== document.body.getAttribute("data-edition")) {
          location.reload();
        }
        render(request.response);
      } else if (request.status !== 204) {
        render(null);
      }
    });
  }

  /* Show the JPEG stream at `path` in `image`. Returns a function that starts or stops it. */
  function watchPicture(path, image) {
    var isEnabled = false;

    function showBlob(blob) {
      var previousUrl = image.getAttribute("src");
      image.hidden = !(isEnabled && blob && blob.size);
      if (image.hidden) {
        image.removeAttribute("src");
      } else {
        image.src = URL.createObjectURL(blob);
      }
      if (previousUrl) {
        URL.revokeObjectURL(previousUrl);
      }
    }

    pollChannel(path, "blob", function () { return isEnabled; }, function (request) {
      showBlob(request.status === 200 ? request.response : null);
    });
    return function (enabled) {
      isEnabled = enabled;
      if (!enabled) {
        showBlob(null);
      }
    };
  }

  return {
    texts: JSON.parse(document.body.getAttribute("data-texts")),
    getElement: getElement,
    setText: setText,
    appendElement: appendElement,
    formatText: formatText,
    renderOnChange: renderOnChange,
    sendRequest: sendRequest,
    watchState: watchState,
    watchPicture: watchPicture
  };
})();
