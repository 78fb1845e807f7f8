// The launch fields. Group size × number of groups = global size, and editing one keeps that true.
import {byId, capitalised, plural} from "./dom.js";

const SIZES = ["local_size", "num_groups", "global_size"];
const VALUES = ["arguments", "buffer_bytes"];
export const LAUNCH_FIELDS = [...SIZES, ...VALUES];

// "16, 16" gives [16, 16], and "" gives []. A size left free is null.
function readSizes(id) {
  const parts = byId(id).value.replace(/[[\]()]/g, "").split(/[\s,x×]+/).filter(Boolean);
  if (parts.length > 3 || !parts.every((part) => /^(0*[1-9]\d{0,9}|\*|any)$/.test(part))) {
    throw new Error(`${byId(`${id}_name`).textContent} takes one to three numbers from 1 up, such as 64 or 16, 16.`);
  }
  return parts.map((part) => Number(part) || null);
}

function writeSizes(id, sizes) {
  byId(id).value = sizes.some(Boolean) ? sizes.map((size) => size || "any").join(", ") : "";
}

// Dimension by dimension. One that is missing is 1, and one that is free stays free.
function combine(a, b, operation) {
  const count = a.length && b.length ? Math.max(a.length, b.length) : 0;
  return Array.from({length: count}, (_, i) => {
    const [x, y] = [a, b].map((sizes) => (i < sizes.length ? sizes[i] : 1));
    return x && y ? operation(x, y) : null;
  });
}

function readValues(id) {
  const pairs = byId(id).value.replace(/\s*=\s*/g, "=").split(/[\s,;]+/).filter(Boolean).map((pair) => pair.split("="));
  if (!pairs.every((pair) => pair.length === 2 && pair.every(Boolean))) {
    throw new Error("Write arguments and buffer sizes as name = number, with commas between them.");
  }
  return Object.fromEntries(pairs);
}

export class Launch {
  constructor(onChange) {
    for (const id of LAUNCH_FIELDS) {
      byId(id).addEventListener("input", () => {
        this.refresh(id);
        onChange();
      });
    }
  }

  set language(words) {
    this.words = words;
    for (const id of SIZES) {
      byId(`${id}_name`).textContent = /[A-Z]|^numthreads/.test(words[id]) ? words[id] : capitalised(words[id]);
    }
    byId("local_size").placeholder = words.source_fixes_local_size ? "as in the shader" : "any";
    byId("global_size").placeholder = words.source_fixes_local_size ? "" : "any";
    this.refresh();
  }

  // Fills the fields from the members of a request.
  set fields(request) {
    for (const id of SIZES) writeSizes(id, request[id] || []);
    for (const id of VALUES) {
      byId(id).value = Object.entries(request[id] || {}).map((pair) => pair.join(" = ")).join(", ");
    }
    byId("more").open = VALUES.some((id) => byId(id).value);
    this.refresh(request.global_size ? "global_size" : "num_groups");
  }

  // The members of a request. Throws an Error that says what is wrong with a field.
  get fields() {
    const [local, groups, global] = SIZES.map(readSizes);
    combine(global, local, (all, each) => this.divide(all, each));
    const count = groups.length ? {num_groups: groups} : {global_size: global};
    const members = {local_size: local, ...count, ...Object.fromEntries(VALUES.map((id) => [id, readValues(id)]))};
    return Object.fromEntries(Object.entries(members).filter(([, value]) => Object.keys(value).length));
  }

  divide(all, each) {
    if (all % each === 0) return all / each;
    const {thread, group} = this.words;
    const rounded = Math.ceil(all / each) * each;
    throw new Error(`${plural(all, thread)} do not fill whole ${group}s of ${each}; round up to ${rounded}.`);
  }

  follow(edited) {
    const local = readSizes("local_size");
    const fromGlobal = edited === "global_size" || (edited === "local_size" && !byId("num_groups").value);
    const [given, derived] = fromGlobal ? ["global_size", "num_groups"] : ["num_groups", "global_size"];
    const sizes = readSizes(given);
    writeSizes(derived, []);
    writeSizes(derived, combine(sizes, local, fromGlobal ? (all, each) => this.divide(all, each) : (a, b) => a * b));
  }

  describe() {
    const {thread, group, source_fixes_local_size: fixed} = this.words;
    const [local, groups, global] = SIZES.map((id) => {
      const sizes = readSizes(id);
      return sizes.length && sizes.every(Boolean) ? sizes.reduce((a, b) => a * b) : 0;
    });
    const many = groups ? plural(groups, group) : `Any number of ${group}s`;
    const each = local ? plural(local, thread) : fixed ? "the shader's size" : "any size";
    return `${many} of ${each}${global ? `: ${plural(global, thread)} in all` : ""}.`;
  }

  refresh(edited) {
    const note = byId("launch_note");
    try {
      if (SIZES.includes(edited)) this.follow(edited);
      note.textContent = this.fields && this.describe();
      note.classList.remove("wrong");
    } catch (error) {
      note.textContent = error.message;
      note.classList.add("wrong");
    }
  }
}
