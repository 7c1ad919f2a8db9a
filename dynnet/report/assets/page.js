// The report's two controls. Preact writes every name as text, never as markup.
const { h, render } = preact;
const data = JSON.parse(document.getElementById("data").textContent);
const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const keys = data.names.map(searchable);
const state = { query: "", node: 0, chosen: false, wave: data.map ? data.map.times.length - 1 : 0 };
const MOST_MATCHES = 8;
const MOST_NAMES = 60;
const SIDE = 360;
const MARGIN = 24;

const link = (node) => h("a", { href: `#node-${node}` }, data.names[node]);

function update(change) {
  Object.assign(state, change);
  for (const [id, view] of [["look-up", LookUp], ["map", NodeMap]]) {
    const place = document.getElementById(id);
    if (place) render(view(), place);
  }
}

// An exact name comes first, then those that start with the query. Nodes are busiest first.
function matches(query) {
  const wanted = searchable(query.trim());
  const rank = (node) =>
    data.names[node] === query ? 0 : keys[node] === wanted ? 1 : keys[node].startsWith(wanted) ? 2 : 3;
  const found = [...keys.keys()].filter((node) => keys[node].includes(wanted));
  return found.sort((a, b) => rank(a) - rank(b));
}

function Card(node) {
  const facts = data.facts.filter(([, values]) => values[node]);
  const lists = data.partners.filter(([, rows]) => rows[node].length);
  return h("div", { class: "card", "aria-live": "polite" },
    h("h3", null, data.names[node]),
    h("ul", null, facts.map(([label, values]) => h("li", null, `${label}: ${values[node]}`))),
    lists.map(([title, rows]) => [
      h("h4", null, title),
      h("ol", null, rows[node].map(([partner, text]) => h("li", null, link(partner), `: ${text}`))),
    ]));
}

function LookUp() {
  const found = matches(state.query);
  const more = found.length - MOST_MATCHES;
  const onInput = ({ target }) =>
    update({ query: target.value, node: matches(target.value)[0], chosen: true });
  return [
    h("input", { type: "search", placeholder: "Type a name or an id", "aria-label": "Find a node",
                 value: state.query, onInput }),
    h("p", { class: "matches" },
      found.slice(0, MOST_MATCHES).map(link),
      more > 0 && `and ${more.toLocaleString("en")} more`,
      !found.length && "No node has this name."),
    state.node !== undefined && Card(state.node),
  ];
}

// Each name goes on the first side of its dot that is free of names and dots, or is left out.
// The first `needed` names may stand further off, at the end of a line.
function names(nodes, needed, { dots, top, place }) {
  const boxes = [];
  const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < 11;
  const covers = (box, [x, y]) => x > box.x - 4 && x < box.x + box.width + 4 && Math.abs(box.y - 4 - y) < 8;
  return nodes.map((node, rank) => {
    const [x, y] = place(node);
    const text = data.names[node].length > 16 ? `${data.names[node].slice(0, 15)}\u2026` : data.names[node];
    const width = 6.5 * text.length;
    const downs = rank < needed ? [4, -6, 14, -22, 30, -38, 46, -54, 62] : [4, -6, 14];
    const free = downs
      .flatMap((down) => [6, -6 - width, -width / 2].map((by) => ({ x: x + by, y: y + down, width })))
      .filter((box) => box.x >= 0 && box.x + width <= SIDE && box.y > top + 11 && box.y < SIDE - top)
      .filter((box) => !boxes.some((other) => overlap(box, other)));
    const box = free.find((box) => !dots.some((dot) => covers(box, dot))) ?? (rank < needed && free[0]);
    if (!box) return null;
    boxes.push(box);
    const line = { x1: x, y1: y, x2: box.x + width / 2, y2: box.y < y ? box.y + 2 : box.y - 10 };
    return h("a", { href: `#node-${node}` },
      Math.abs(box.y - y) > 20 && h("line", line), h("text", { x: box.x, y: box.y }, text));
  });
}

// Preact skips a part that it has seen, so typing a name does not redraw every dot.
let drawn = {};

function NodeMap() {
  const { times, places, ties, groups, movers } = data.map;
  const { wave } = state;
  const here = [...keys.keys()].filter((node) => places[wave][node]);
  const place = (node) => places[wave][node].map((x) => MARGIN + (x / 1000) * (SIDE - 2 * MARGIN));
  const chosen = state.chosen && places[wave][state.node] ? [state.node] : [];
  const needed = new Set([...chosen, ...movers.filter((node) => places[wave][node])]);
  const named = new Set([...needed, ...here.slice(0, here.length > 5 * MOST_NAMES ? 0 : MOST_NAMES)]);
  const dots = here.map(place);
  const top = dots.reduce((least, [, y]) => Math.min(least, y), SIDE / 2) - MARGIN;
  const radius = Math.max(1, Math.min(4.5, 40 / Math.sqrt(here.length)));
  const dot = (node, special) => {
    const [cx, cy] = place(node);
    return h("a", { href: `#node-${node}`, tabindex: -1, class: `g${groups[wave][node]}${special ? " chosen" : ""}` },
      h("circle", { cx, cy, r: special ? 6 : radius }, h("title", null, data.names[node])));
  };
  if (drawn.wave !== wave) drawn = { wave, dots: h("g", null, here.map((node) => dot(node, false))) };
  const step = (label, by) =>
    h("button", { disabled: !(wave + by in times), onClick: () => update({ wave: wave + by }) }, label);
  return [
    h("p", { "aria-live": "polite" }, h("strong", null, times[wave])),
    h("div", { class: "stepper" },
      step("Earlier", -1),
      h("input", { type: "range", min: 0, max: times.length - 1, value: wave, "aria-label": "Wave",
                   onInput: ({ target }) => update({ wave: Number(target.value) }) }),
      step("Later", 1)),
    h("svg", { viewBox: `0 ${top} ${SIDE} ${SIDE - 2 * top}`, role: "img", "aria-label": `The map. ${times[wave]}` },
      h("path", { d: ties[wave].map(([i, j]) => `M${place(i)}L${place(j)}`).join("") }),
      drawn.dots,
      chosen.map((node) => dot(node, true)),
      names([...named], needed.size, { dots, top, place })),
  ];
}

function show(address) {
  const node = Number(/^#node-(\d+)$/.exec(address)?.[1]);
  if (!(node in data.names)) return;
  update({ node, chosen: true, query: "" });
  document.getElementById("look-up").scrollIntoView();
}

// Paper cannot be opened, so a print has every box open but the subgroups.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open])")]
    .filter((box) => !box.parentElement.closest("details:has(> p)"));
  const set = (open) => closed.forEach((box) => (box.open = open));
  set(true);
  addEventListener("afterprint", () => set(false), { once: true });
});

update({});
show(location.hash);
addEventListener("hashchange", () => show(location.hash));
// A second click on the same name changes no address.
addEventListener("click", ({ target }) => {
  if (target.closest("a")?.getAttribute("href") === location.hash) show(location.hash);
});
