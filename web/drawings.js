// Pictures of a confirmed finding, drawn from its witness.
import {figure, make, plural} from "./dom.js";

const KINDS = ["first", "second"];
const VERBS = {read: "reads", write: "writes", atomic: "atomically uses"};
const CELLS_EACH_SIDE = 4;

// One thread, from the last barrier that it passed to the next, with its access between them.
function timeline(finding, index) {
  const thread = finding.witness.threads[index];
  const location = finding.locations[index];
  const passed = thread.barriers_passed;
  return make(`div.timeline.${KINDS[index]}`,
    make("div.who", thread.name),
    make("div.track",
      make("span.post", passed ? `barrier ${passed}` : "start"),
      make("span.event", make("b", VERBS[thread.access] || "uses"), location && ` on line ${location.line}`),
      make("span.post", "next barrier", make("br"), "or end")));
}

// The array around the fault, whose cell is always the middle one.
function cells({object, space, neighbours}) {
  const hit = neighbours.findIndex((cell) => cell.hit);
  const row = Array.from({length: 2 * CELLS_EACH_SIDE + 1}, (_, place) => {
    const cell = neighbours[hit + place - CELLS_EACH_SIDE];
    if (!cell) return make("span.cell.none");
    const index = cell.name.slice(object.length).replace(/^\[([^\]]*)\]$/, "$1");
    return make(`span.cell${cell.hit ? ".hit" : ""}${cell.inside ? "" : ".outside"}`, index || object);
  });
  return make("div.array", make("div.caption", make("code", object), ` in ${space} memory`), make("div.cells", row));
}

function accesses(finding) {
  const {threads, element} = finding.witness;
  return figure(".drawing.accesses", finding.locations.map((location) => location.label).join(", and "),
    timeline(finding, 0),
    make("div.arrow.down.first"),
    cells(element),
    threads.length > 1 && [make("div.arrow.up.second"), timeline(finding, 1)]);
}

function arrivals({witness}, words) {
  const {arrived, launch, threads} = witness;
  const [width, height] = launch.local_size;
  const [come, absent] = ["1", "0"].map((digit) => arrived.split(digit).length - 1);
  const dots = make("div.threads", Array.from(arrived, (digit, id) => {
    const dot = make({1: "span.arrives", 0: "span.absent"}[digit] || "span.apart");
    const place = [id % width, Math.floor(id / width) % height, Math.floor(id / width / height)];
    dot.title = `${words.thread} ${height > 1 ? `(${place.join(", ")})` : id}`;
    return dot;
  }));
  dots.style.setProperty("--columns", height > 1 && width <= 32 ? width : Math.min(arrived.length, 32));
  return figure(".drawing.arrivals", `${come} of ${plural(come + absent, words.thread)} arrive`,
    make("div.caption", `The ${words.thread}s of ${threads[0].name.split(" of ")[1]}`),
    dots,
    make("div.legend",
      make("span", make("span.arrives"), `${come} waiting`),
      make("span", make("span.absent"), `${absent} never arriving`),
      arrived.includes("-") && make("span", make("span.apart"), `in another ${words.warp}`)));
}

// An element, or null where there is nothing to draw.
export function draw(finding, words) {
  if (!finding.witness) return null;
  if (finding.witness.arrived) return arrivals(finding, words);
  return finding.witness.element ? accesses(finding) : null;
}
