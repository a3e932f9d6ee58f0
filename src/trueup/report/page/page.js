const form = document.getElementById("filters");
if (form) {
  const { words, rule, shown } = form.elements;
  const findings = [...document.querySelectorAll("article")].map((node) => ({
    node,
    text: node.textContent.toLowerCase(),
  }));

  const filter = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    const levels = new FormData(form).getAll("severity");
    for (const { node, text } of findings) {
      node.hidden = !(
        levels.includes(node.dataset.severity) &&
        [node.dataset.rule, ""].includes(rule.value) &&
        wanted.every((word) => text.includes(word))
      );
    }
    shown.value = `${findings.filter(({ node }) => !node.hidden).length} of ${findings.length} shown`;
  };

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== words) {
      event.preventDefault();
      words.focus();
    }
  });
  // Without scripts, the page shows every finding and no filter.
  form.hidden = false;
  filter();
}
