const table = document.getElementById("fleet");
const repositories = [...table.tBodies];

// Without scripts, the page shows every repository's findings.
for (const body of repositories) {
  const [summary, findings] = body.rows;
  if (!findings) continue;
  const toggle = () => {
    findings.hidden = !findings.hidden;
    summary.querySelector("button").setAttribute("aria-expanded", !findings.hidden);
  };
  summary.addEventListener("click", toggle);
  toggle();
}

const headers = [...table.tHead.rows[0].cells];
for (const header of headers) {
  header.addEventListener("click", () => {
    const { key, first } = header.dataset;
    const flipped = { ascending: "descending", descending: "ascending" };
    const order = flipped[header.getAttribute("aria-sort")] ?? first;
    headers.forEach((each) => each.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", order);
    const sign = order === "ascending" ? 1 : -1;
    const compare = ({ dataset: { [key]: a } }, { dataset: { [key]: b } }) => {
      // A row without a value comes last, in either order.
      if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
      return sign * a.localeCompare(b, undefined, { numeric: true });
    };
    table.append(...[...repositories].sort(compare));
  });
}
