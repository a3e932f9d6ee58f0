const form = document.getElementById("filters");
if (form) {
  const { words, rule, shown } = form.elements;
  const findings = [...document.querySelectorAll("article")].map((node) => ({
    node,
    text: node.textContent.toLowerCase(),
  }));

  const count = (causes) => causes.reduce((sum, { node }) => sum + Number(node.dataset.count), 0);

  const filter = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    const levels = new FormData(form).getAll("severity");
    for (const { node, text } of findings) {
      node.hidden = !(
        node.dataset.severity.split(" ").some((level) => levels.includes(level)) &&
        [...node.dataset.rule.split(" "), ""].includes(rule.value) &&
        wanted.every((word) => text.includes(word))
      );
    }
    shown.value = `${count(findings.filter(({ node }) => !node.hidden))} of ${count(findings)} shown`;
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
