// Passes clicks on links to the kernel. links.py says why they are no widgets.
const LINK = ".rw [data-link]";
const CASE_BUTTON = ".rw-case-rows [data-link] button";
const CASE_STEPS = { ArrowUp: -1, ArrowDown: 1 };

let pressedKey = null;

function follow(link) {
  const input = link.closest(".rw").querySelector(":scope > .rw-links input");
  if (!input || link.closest(".jupyter-widgets-disconnected")) return;
  keepFocus(link);
  // The random number makes a second click on the same link a change too.
  input.value = `${link.dataset.link} ${Math.random()}`;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

// The answer replaces the HTML, and with it the button that has the focus.
function keepFocus(link) {
  const content = link.closest(".widget-html-content");
  const selector = `[data-link="${link.dataset.link}"]`;
  const focus = () => {
    const twin = content.querySelector(`button${selector}, ${selector} button`);
    twin?.focus({ preventScroll: true });
  };
  focus();
  content.rwFocusKeeper?.disconnect();
  content.rwFocusKeeper = new MutationObserver((_, keeper) => {
    if (document.activeElement === document.body) focus();
    else keeper.disconnect();
  });
  content.rwFocusKeeper.observe(content, { childList: true });
}

// A browser sends no click if the HTML is replaced between the press and the release.
function press({ target, button }) {
  pressedKey = button === 0 ? target.closest?.(LINK)?.dataset.link : null;
}

function release({ target }) {
  const link = target.closest?.(LINK);
  const selection = window.getSelection();
  const selectsText = link && !selection.isCollapsed && link.contains(selection.anchorNode);
  if (link && link.dataset.link === pressedKey && !selectsText) follow(link);
  pressedKey = null;
}

function clickByKey({ target, detail }) {
  const link = target.closest?.(LINK);
  if (link && detail === 0) follow(link);
}

function stepCase(event) {
  const { target, key } = event;
  if (!(key in CASE_STEPS) || event.shiftKey || !target.matches?.(CASE_BUTTON)) return;
  event.preventDefault();
  const links = [...target.closest("table").querySelectorAll("[data-link]")];
  const next = links[links.indexOf(target.closest(LINK)) + CASE_STEPS[key]];
  if (next) follow(next);
}

// Only the list scrolls: to the top of a new page, or else to a case that has just been picked.
function scrollCases({ target: table }) {
  if (!table.matches(".rw-case-rows table")) return;
  const list = table.closest(".rw-case-rows");
  const picked = table.querySelector(".rw-picked");
  if (list.dataset.page !== table.dataset.page) list.scrollTop = 0;
  if (picked && list.dataset.picked !== picked.dataset.link) {
    const view = list.getBoundingClientRect();
    const box = picked.getBoundingClientRect();
    const roomAbove = box.top - view.top - table.tHead.offsetHeight;
    const hiddenBelow = Math.max(box.bottom - view.top - list.clientHeight, 0);
    list.scrollTop += Math.min(hiddenBelow, roomAbove);
  }
  list.dataset.page = table.dataset.page;
  list.dataset.picked = picked?.dataset.link ?? "";
}

if (!window.rocwidgetsLinks) {
  window.rocwidgetsLinks = true;
  window.addEventListener("pointerdown", press, true);
  window.addEventListener("pointerup", release, true);
  window.addEventListener("click", clickByKey, true);
  window.addEventListener("keydown", stepCase, true);
  // The style sheet gives the table an empty animation, which starts whenever it is replaced.
  window.addEventListener("animationstart", scrollCases, true);
}
