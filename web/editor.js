// The source editor: CodeMirror, with marks for findings.
import {byId} from "./dom.js";

const KEYWORDS = `__kernel kernel __global global __local local __constant constant __private private __read_only
  __write_only __global__ __device__ __host__ __shared__ __constant__ __restrict__ __forceinline__ layout shared uniform
  buffer readonly writeonly coherent groupshared cbuffer register numthreads
  StructuredBuffer RWStructuredBuffer`;
const TYPES =
  /^(u?(char|short|int|long)|half|float|double|bool|[iub]?vec)(2|3|4|8|16)?$|^(void|unsigned|signed|\w+_t)$/;

function kernelMode() {
  const cpp = CodeMirror.resolveMode("text/x-c++src");
  const added = Object.fromEntries(KEYWORDS.split(/\s+/).map((word) => [word, true]));
  return {...cpp, keywords: {...cpp.keywords, ...added}, types: (word) => TYPES.test(word)};
}

export class Editor {
  constructor(onChange) {
    this.marks = [];
    this.view = CodeMirror(byId("editor"), {
      mode: kernelMode(),
      lineNumbers: true,
      lineWrapping: true,
      indentUnit: 4,
      matchBrackets: true,
      screenReaderLabel: "Kernel source",
      extraKeys: {"Tab": false, "Shift-Tab": false}, // Tab moves on, so the keyboard is never trapped
    });
    this.view.on("changes", () => {
      this.clearMarks();
      onChange();
    });
  }

  get source() {
    return this.view.getValue();
  }

  set source(text) {
    this.view.setValue(text);
  }

  // Reports count code points from 1, and CodeMirror counts UTF-16 units from 0.
  position(line, column) {
    const characters = Array.from(this.view.getLine(line - 1) || "");
    return {line: line - 1, ch: characters.slice(0, column - 1).join("").length};
  }

  range({line, column = 1, end_column: end = column + 1}) {
    return [this.position(line, column), this.position(line, end)];
  }

  // `kind` is "first" or "second", for the two threads of a finding.
  mark(location, kind) {
    if (location.line < 1 || location.line > this.view.lineCount()) return;
    const span = this.view.markText(...this.range(location), {className: `mark ${kind}`, title: location.label});
    const line = this.view.addLineClass(location.line - 1, "wrap", "marked-line");
    this.marks.push(() => {
      span.clear();
      this.view.removeLineClass(line, "wrap", "marked-line");
    });
  }

  clearMarks() {
    this.marks.splice(0).forEach((clear) => clear());
  }

  show(location) {
    const [from, to] = this.range(location);
    this.view.focus();
    this.view.setSelection(from, to);
    this.view.scrollIntoView({from, to}, 60);
  }

  // One step for undo. Later lines go first, so that the numbers of earlier ones stay true.
  apply(edits) {
    this.view.operation(() => {
      for (const edit of [...edits].reverse()) {
        const line = edit.line - 1;
        const end = {line: "remove" in edit ? line + 1 : line, ch: 0};
        this.view.replaceRange("insert" in edit ? `${edit.insert}\n` : "", {line, ch: 0}, end, "+fix");
      }
    });
  }
}
