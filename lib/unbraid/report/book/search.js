// PASSAGES, which the book writes above this line, has a link, a title and a text for each section.
const box = document.querySelector("nav input");
const hits = document.querySelector(".hits");

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function hit([link, title, text], word) {
  const at = text.toLowerCase().indexOf(word);
  const anchor = Object.assign(element("a", title), { href: link });
  const end = at + word.length;
  const around = at < 0 ? [text.slice(0, 160)] : [
    text.slice(Math.max(0, at - 70), at), element("mark", text.slice(at, end)), text.slice(end, end + 90),
  ];
  return element("li", anchor, element("p", "… ", ...around, " …"));
}

function search() {
  const phrase = box.value.toLowerCase().trim();
  hits.hidden = !phrase;
  if (!phrase) return;
  const words = phrase.split(/\s+/);
  const rank = ([, title, text]) => 2 * title.toLowerCase().includes(phrase) + text.toLowerCase().includes(phrase);
  const found = PASSAGES.filter(([, ...texts]) => words.every((word) => texts.join(" ").toLowerCase().includes(word)));
  found.sort((a, b) => rank(b) - rank(a));
  hits.replaceChildren(...(found.length ? found.map((each) => hit(each, words[0])) : [element("li", "Nothing found.")]));
}

// The query belongs to its entry in the history: a hit leaves it behind, and Back finds it again.
box.addEventListener("input", () => {
  search();
  window.scrollTo(0, 0);
  history.replaceState({ query: box.value }, "");
});
for (const arrival of ["pageshow", "popstate"]) {
  window.addEventListener(arrival, () => {
    box.value = history.state?.query ?? "";
    search();
  });
}
hits.addEventListener("click", (event) => {
  if (event.target.href) hits.hidden = true;
});
