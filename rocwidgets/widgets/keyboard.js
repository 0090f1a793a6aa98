// Support for the keyboard and for screen readers.
const CONTROL = ".rw :is(select, button, input:not([type=text]), [role=slider], .ui-slider-handle)";
const HANDLE = ".rw :is(.noUi-handle, .ui-slider-handle)";
const CHOSEN_ROW = ":is(:not(.rw-at-top) > .rw-cohort-rows, .rw-follows-active .rw-grid) input[type=radio]:checked";
const REFUSAL = ".rw-drawer .rw-error";
const REFUSAL_MARGIN = 6;
const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };
const OWN_KEYS = [...Object.keys(STEPS), "Home", "End", "PageUp", "PageDown", "Enter", " "];

function nameSlider(handle) {
  const slider = handle.closest(".widget-slider");
  handle.setAttribute("aria-label", slider.querySelector(".widget-label").textContent);
  // The slider's own value is only the number of a stop. The box beside it has the real one.
  const box = slider.parentElement.querySelector(":scope > .rw-entry input");
  if (box) handle.setAttribute("aria-describedby", box.id);
}

// Each row of a table has a radio widget of its own, so the browser sees no group.
function stepRadio(radio, step) {
  const group = [...radio.closest(".widget-box").querySelectorAll("input[type=radio]")];
  const next = group.at((group.indexOf(radio) + step) % group.length);
  next.focus();
  next.click();
}

// Only the list scrolls. `scrollIntoView` would move the notebook too.
function revealRow(radio) {
  const list = radio.closest(".rw-cohort-rows, .rw-grid");
  const view = list.getBoundingClientRect();
  const row = radio.parentElement.getBoundingClientRect();
  const underHeadings = view.top + row.height;
  list.scrollTop += Math.min(row.top - underHeadings, 0) + Math.max(row.bottom - view.bottom, 0);
}

// A refusal stands at the end of its panel, which may be scrolled out of sight.
function revealRefusal(refusal) {
  const panel = refusal.closest(".rw-drawer > .rw");
  const hidden = refusal.getBoundingClientRect().bottom - panel.getBoundingClientRect().bottom;
  panel.scrollTop += Math.max(hidden + REFUSAL_MARGIN, 0);
}

function keepKey(event) {
  const { target, key } = event;
  if (!target.matches?.(CONTROL)) return;
  const chord = event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && key === "Enter");
  // A menu is searched by typing, where "d d" would otherwise delete the cell.
  const own = !chord && (OWN_KEYS.includes(key) || (key.length === 1 && target.matches("select")));
  target.toggleAttribute("data-lm-suppress-shortcuts", own);
  if (own && target.closest(".jupyter-widgets-disconnected")) {
    event.preventDefault();
    event.stopPropagation();
  } else if (own && key in STEPS && target.type === "radio") {
    event.preventDefault();
    stepRadio(target, STEPS[key]);
  }
}

if (!window.rocwidgetsKeyboard) {
  window.rocwidgetsKeyboard = true;
  window.addEventListener("keydown", keepKey, true);
  // The style sheet gives handles an empty animation, which starts whenever one appears.
  window.addEventListener("animationstart", ({ target }) => target.matches(HANDLE) && nameSlider(target), true);
  window.addEventListener("animationstart", ({ target }) => target.matches(CHOSEN_ROW) && revealRow(target), true);
  window.addEventListener("animationstart", ({ target }) => target.matches(REFUSAL) && revealRefusal(target), true);
  document.querySelectorAll(CHOSEN_ROW).forEach(revealRow);
  document.querySelectorAll(HANDLE).forEach(nameSlider);
}
