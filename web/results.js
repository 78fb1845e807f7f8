// A report as cards. `page` gives the editor, the language's words and a way to check again.
import {button, capitalised, make, plural, prose} from "./dom.js";
import {draw} from "./drawings.js";

const KINDS = ["first", "second"];
const MOST_FINDINGS = 10;
const VERDICTS = {
  verified: ["Verified", "is safe for every schedule and input, under the assumptions below."],
  defect: ["Defect", "fails on the run below."],
  conditional: ["Conditional", "is safe for some inputs, and fails on others."],
  unknown: ["Unknown", "could not be proved safe."],
};
const RULES = {
  race: "data races", divergence: "barrier divergence", bounds: "out-of-bounds accesses",
  assertion: "failed assertions", null: "null accesses", constant: "writes to constant memory",
};
const DIAGNOSTIC = /^(kernel\.\w+):(\d+):(?:(\d+):)? (?:fatal )?(error|warning|note):/;

const isOurs = (location) => /^kernel\.\w+$/.test(location.file);

function lineLink(page, location, kind = "plain") {
  if (!isOurs(location)) return make("span", `${location.file}:${location.line}`);
  return button(`.link.${kind}`, `line ${location.line}`, () => page.editor.show(location));
}

export function place(page, location, kind) {
  if (isOurs(location) && kind !== "plain") page.editor.mark(location, kind);
  const calls = location.calls.map((call) => [", called from ", lineLink(page, call)]);
  return make("li", lineLink(page, location, kind), " ", make("span", prose(location.label || ""), calls));
}

export function list(title, items) {
  return items.length > 0 && [make("h3", title), make("ul", items.map((item) => make("li", prose(item))))];
}

export function detailList(details) {
  const pairs = Object.entries(details).map(([key, text]) => [make("dt", capitalised(key)), make("dd", prose(text))]);
  return pairs.length > 0 && make("dl", pairs);
}

function findingBlock(page, finding) {
  return make(`article.finding${finding.confirmed ? "" : ".unconfirmed"}`,
    make("h3", prose(capitalised(finding.message))),
    make("ul.places", finding.locations.map((location, index) => place(page, location, KINDS[index]))),
    draw(finding, page.words),
    detailList(finding.details));
}

function fixBlock(page, fix) {
  const row = (kind, sign, text) => text !== undefined && make(`div.${kind}`, `${sign} ${text}`);
  const apply = button(".primary.apply", "Apply the fix", () => {
    page.editor.apply(fix.edits);
    page.check();
  });
  return make("article.fix",
    make("div.fix-head", make("div", make("h3", prose(capitalised(fix.message))),
      make("p.hint", "Checked: with this change the kernel is verified.")), apply),
    make("pre.diff", fix.edits.map((edit) =>
      [row("kept", " ", edit.below), row("removed", "-", edit.remove), row("added", "+", edit.insert),
        row("kept", " ", edit.above || undefined)])));
}

function proofBlock({proof, assumptions}) {
  const covered = `${plural(proof.accesses, "access")} and ${plural(proof.barriers, "barrier")}`;
  return make("article.proof",
    make("h3", "Ruled out"),
    make("ul.rules", proof.rules.map((rule) => make("li", RULES[rule] || rule))),
    make("p.hint", `The proof covers ${covered}, with ${proof.launch}.`,
      proof.uninit_searched && " Uninitialised reads were searched for, but are no part of it."),
    list("Assuming", assumptions));
}

function reasonBlock(page, kernel) {
  return make("article",
    make("p", prose(capitalised(kernel.reason))),
    kernel.reason_location && make("ul.places", place(page, kernel.reason_location, "second")),
    kernel.help && make("p.hint", prose(capitalised(kernel.help))));
}

export function verdictCard(page, kernel) {
  const [title, meaning] = VERDICTS[kernel.verdict];
  const hidden = kernel.findings.length - MOST_FINDINGS;
  const [first, ...rest] = kernel.findings.slice(0, MOST_FINDINGS).map((finding) => findingBlock(page, finding));
  return make(`div.card.kernel.${kernel.verdict}`,
    make("h2", make("span.badge", title), " ", make("span", make("code", kernel.instance), ` ${meaning}`)),
    kernel.verdict === "unknown" && kernel.reason && reasonBlock(page, kernel),
    first,
    kernel.fix && fixBlock(page, kernel.fix),
    rest,
    hidden > 0 && make("article.hint", `${plural(hidden, "more finding")} not shown.`),
    kernel.safe_if.length > 0 && make("article", list("Safe if", kernel.safe_if)),
    kernel.proof && proofBlock(kernel),
    kernel.notes.length > 0 && make("article", list("Notes", kernel.notes)));
}

function diagnosticLine(page, text) {
  const match = DIAGNOSTIC.exec(text);
  if (!match) return `${text}\n`;
  const location = {file: match[1], line: Number(match[2]), column: Number(match[3] || 1)};
  if (match[4] === "error") page.editor.mark(location, "first");
  return [lineLink(page, location), make("b", ` ${match[4]}:${text.slice(match[0].length)}\n`)];
}

export function problemCard(title, message, ...more) {
  return make("div.card.problem", make("h2", make("span.badge", title), " ", make("span", prose(message))), more);
}

function errorCard(page, {status, message, diagnostics}) {
  const lines = (diagnostics || "").trimEnd().split("\n").slice(0, 200);
  return problemCard(status === 2 ? "Compile error" : "Not checked", message,
    diagnostics && make("article", make("pre.diagnostics", lines.map((text) => diagnosticLine(page, text)))));
}

// `kernelCard` draws one entry of the report's kernels.
export function reportCards(page, report, kernelCard) {
  return [
    ...report.errors.map((error) => errorCard(page, error)),
    ...report.kernels.map((kernel) => kernelCard(page, kernel)),
  ];
}

export function welcomeCard(example) {
  return make("div.card.welcome",
    make("h2", example ? "This kernel looks right. Is it?" : "Ready when you are"),
    make("p", "Press ", make("b", "Check my kernel"), ". You get a proof that holds for every schedule and every " +
      "input, or a run that fails: the two threads, the element and the values that lead there."),
    make("p.hint", "Your source goes to this server for the check, and is not kept."));
}
