// The report of `advise`: what each line's memory accesses cost, and one warp's request drawn over sectors or banks.
import {capitalised, figure, make, plural, prose} from "./dom.js";
import {detailList, list, place} from "./results.js";

const SECTOR_BYTES = 32;
const BANKS = 32;
const BANK_BYTES = 4;
const MOST_SHOWN = 12;

const modulo = (a, b) => ((a % b) + b) % b;

// Each aligned run of `size` bytes that the request touches, in order: which of its bytes, and by which lanes.
function touched({offsets, bytes}, size) {
  const units = new Map();
  offsets.forEach((offset, lane) => {
    for (let byte = offset; offset !== null && byte < offset + bytes; byte++) {
      const number = Math.floor(byte / size);
      if (!units.has(number)) units.set(number, {number, bytes: new Set(), lanes: new Set()});
      units.get(number).bytes.add(modulo(byte, size));
      units.get(number).lanes.add(lane);
    }
  });
  return [...units.values()].sort((a, b) => a.number - b.number).map((unit) => ({...unit, lanes: [...unit.lanes]}));
}

function lanesText(lanes) {
  const last = lanes[lanes.length - 1];
  if (lanes.length === 1) return `lane ${last}`;
  if (last - lanes[0] + 1 === lanes.length) return `lanes ${lanes[0]}–${last}`;
  return lanes.length === 2 ? `lanes ${lanes.join(", ")}` : `${lanes.length} lanes`;
}

function sectors(request) {
  const units = touched(request, SECTOR_BYTES);
  const used = units.reduce((sum, unit) => sum + unit.bytes.size, 0);
  const caption = `${plural(units.length, "sector")} of ${SECTOR_BYTES} bytes, for the ${used} that it uses`;
  return figure(".drawing.traffic", caption,
    make("div.caption", `One warp moves ${caption}`),
    make("div.sectors", units.map((unit) => make("div.sector",
      make("div.bytes", Array.from({length: SECTOR_BYTES}, (_, i) => make(unit.bytes.has(i) ? "span.used" : "span"))),
      lanesText(unit.lanes)))));
}

function banks(request) {
  const words = touched(request, BANK_BYTES);
  const columns = Array.from({length: BANKS}, (_, bank) => {
    const stack = words.filter((word) => modulo(word.number, BANKS) === bank).map((word) => {
      const cell = make("span.word", word.lanes.length > 1 ? "+" : word.lanes[0]);
      cell.title = `${lanesText(word.lanes)}, at byte ${word.number * BANK_BYTES}`;
      return cell;
    });
    return make("div.bank", make("span", bank), stack.length ? stack : make("span.word.free"));
  });
  const parts = request.bytes > BANK_BYTES ? ", and lanes this wide are served in parts" : "";
  const caption = `One warp's lanes over the ${BANKS} banks: ${plural(request.cost, "wavefront")}, ` +
    `as a bank serves one word at a time${parts}`;
  return figure(".drawing.traffic", caption, make("div.caption", caption), make("div.banks", columns));
}

function accessBlock(page, access, advice) {
  const isShared = access.space === "shared";
  const cost = isShared ? access.wavefronts : access.sectors;
  const each = (total) => Number((total / access.requests).toFixed(1));
  const wasteful = each(cost) > each(access.ideal);
  const target = access.object ? `\`${access.object}\`` : `${access.space} memory`;
  const label = `${access.kind === "load" ? "reads" : "writes"} ${target}, in ${plural(access.requests, "request")}`;
  return make(`article.access.${wasteful ? "wasteful" : "ideal"}`,
    make("ul.places", place(page, {...access.location, label}, wasteful ? "first" : "plain")),
    make("p.cost", make("b", plural(each(cost), isShared ? "wavefront" : "sector")), " for each request",
      wasteful ? `, where ${each(access.ideal)} would do` : ", which is ideal",
      access.made_up && make("span.hint", " (on made-up data)")),
    isShared ? banks(access.example) : sectors(access.example),
    advice.map((item) => detailList(item.details)));
}

function adviceBlock(page, advice) {
  return make("article",
    make("h3", prose(capitalised(advice.message))),
    advice.location && make("ul.places", place(page, advice.location, "second")),
    detailList(advice.details));
}

export function trafficCard(page, kernel) {
  const accesses = kernel.accesses.slice(0, MOST_SHOWN);
  const isAbout = ({topic, location}, access) => ["coalescing", "bank-conflict"].includes(topic) &&
    JSON.stringify(location) === JSON.stringify(access.location);
  const others = kernel.advice.filter((advice) => !accesses.some((access) => isAbout(advice, access)));
  const hidden = kernel.accesses.length - accesses.length;
  const notes = kernel.notes.filter((note) => !note.includes("--registers")); // the page shows no occupancy
  return make("div.card.kernel.profiled",
    make("h2", make("span.badge", "Profile"), " ", make("span", make("code", kernel.instance),
      accesses.length ? " as an NVIDIA GPU would run it, worst line first." : " made no access to count.")),
    accesses.map((access) => accessBlock(page, access, kernel.advice.filter((advice) => isAbout(advice, access)))),
    hidden > 0 && make("article.hint", `${plural(hidden, "cheaper access")} not shown.`),
    others.slice(0, MOST_SHOWN).map((advice) => adviceBlock(page, advice)),
    notes.length > 0 && make("article", list("Notes", notes)));
}
