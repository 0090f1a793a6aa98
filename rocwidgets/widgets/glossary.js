// A table that is sent at every move of the mouse leaves out its tooltips. They stand once in a
// hidden list in the same part, from which a term takes its own when the mouse comes over it.
function explainTerm({ target }) {
  const glossary = target.closest?.(".rw")?.querySelector(".rw-glossary");
  if (!glossary || !target.matches("td, small")) return;
  const term = target.textContent.replace(/\*$/, ""); // A star points to a note.
  const entry = [...glossary.children].find((entry) => entry.value === term);
  if (entry) target.title = entry.title;
}

if (!window.rocwidgetsGlossary) {
  window.rocwidgetsGlossary = true;
  window.addEventListener("mouseover", explainTerm, true);
}
