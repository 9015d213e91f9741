for (const form of document.querySelectorAll("form")) {
  const section = form.closest("section");
  const rows = [...section.querySelectorAll("tbody tr")];
  let texts;
  const filter = () => {
    texts ??= rows.map((row) => row.textContent.toLowerCase());
    const words = form.elements.words.value.toLowerCase().split(/\s+/);
    const only = form.elements.only?.value;
    rows.forEach((row, place) => {
      row.hidden = (only && !row.classList.contains(only)) || !words.every((word) => texts[place].includes(word));
    });
    for (const chunk of section.querySelectorAll(".chunk")) {
      chunk.hidden = !chunk.querySelector("tbody tr:not([hidden])");
    }
    const shown = rows.filter((row) => !row.hidden).length;
    section.querySelector("output").value =
      shown < rows.length ? `Filtered: ${shown.toLocaleString()} of ${rows.length.toLocaleString()} rows.` : "";
  };
  form.hidden = false;
  form.oninput = filter;
  form.onsubmit = () => false;
  // A link to a row that the filter hides would lead nowhere.
  addEventListener("click", ({ target }) => {
    const row = target.hash && document.getElementById(target.hash.slice(1));
    if (row?.hidden && section.contains(row)) {
      form.reset();
      filter();
    }
  });
}
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
