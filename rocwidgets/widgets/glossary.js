const TOOLTIP_CLASS = "rw-tip:";

// A table that is sent at every move of the mouse leaves out its tooltips. They stand once in a
// hidden list in the same part, from which a term takes its own when the mouse comes over it.
function explainTerm({ target }) {
  const glossary = target.closest?.(".rw")?.querySelector(".rw-glossary");
  if (!glossary || !target.matches("td, th, small")) return;
  const term = target.textContent.replace(/\*$/, ""); // A star points to a note.
  const entry = [...glossary.children].find((entry) => entry.value === term);
  if (entry) target.title = entry.title;
}

// tooltips.py says why some controls carry their tooltip in a class.
function explainControl({ target }) {
  const control = target.closest?.(`.rw [class*="${TOOLTIP_CLASS}"]`);
  if (!control) return;
  const carrier = [...control.classList].find((name) => name.startsWith(TOOLTIP_CLASS));
  const tooltip = decodeURIComponent(carrier.slice(TOOLTIP_CLASS.length));
  // A checkbox's parts have titles of their own, which only repeat its label.
  for (const part of [control, ...control.querySelectorAll("[title]")]) part.title = tooltip;
}

if (!window.rocwidgetsGlossary) {
  window.rocwidgetsGlossary = true;
  window.addEventListener("mouseover", explainControl, true);
  window.addEventListener("mouseover", explainTerm, true);
}
