// The page: its state, and what each control does.
import {byId, make} from "./dom.js";
import {Editor} from "./editor.js";
import {Launch} from "./launch.js";
import {problemCard, reportCards, verdictCard, welcomeCard} from "./results.js";
import {fromFragment, toFragment} from "./share.js";
import {trafficCard} from "./traffic.js";

// For each tab, named as its part of the API is: the label of the main button, and how a kernel is drawn.
const TABS = {
  check: {label: "Check my kernel", card: verdictCard},
  advise: {label: "Profile my kernel", card: trafficCard},
};

const say = (text) => (byId("status").textContent = text);

class Page {
  constructor({languages, examples}) {
    this.languages = languages;
    this.examples = examples;
    this.editor = new Editor(() => this.edited());
    this.launch = new Launch(() => this.edited());
    this.fillMenus();
    byId("language").addEventListener("change", () => this.switchLanguage());
    byId("example").addEventListener("change", () => this.openExample(this.examples[byId("example").value]));
    byId("share").addEventListener("click", () => this.share());
    byId("form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.check();
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.check();
    });
    window.addEventListener("hashchange", () => this.openLink());
    this.setUpTabs();
  }

  setUpTabs() {
    const tabs = [...byId("tabs").children];
    for (const [index, tab] of tabs.entries()) {
      tab.addEventListener("click", () => {
        this.selectTab(tab.value);
        this.check();
      });
      tab.addEventListener("keydown", ({key}) => {
        const step = {ArrowLeft: tabs.length - 1, ArrowRight: 1}[key];
        if (step) tabs[(index + step) % tabs.length].focus();
      });
    }
    this.selectTab("check");
  }

  selectTab(name) {
    this.tab = name;
    for (const tab of byId("tabs").children) tab.setAttribute("aria-selected", tab.value === name);
    byId("check").textContent = TABS[name].label;
  }

  fillMenus() {
    byId("language").append(...this.languages.map(({name, title}) => new Option(title, name)));
    const own = new Option("Your own kernel", "");
    own.hidden = true;
    byId("example").append(own);
    for (const {name, title} of this.languages) {
      const options = this.examples.map((example, index) =>
        example.request.language === name && new Option(example.title, index));
      const group = make("optgroup", options);
      group.label = title;
      if (group.children.length) byId("example").append(group);
    }
  }

  get words() {
    return this.languages.find(({name}) => name === byId("language").value);
  }

  // Throws an Error that says what is wrong with a field.
  get request() {
    return {language: this.words.name, source: this.editor.source, ...this.launch.fields};
  }

  show(...cards) {
    byId("results").replaceChildren(...cards);
    byId("results").className = "";
  }

  // What is on show no longer speaks of what is in the editor, and a link no longer leads to it.
  edited() {
    if (this.pending) this.pending.abort();
    if (window.location.hash) window.history.replaceState(null, "", window.location.pathname);
    byId("results").className = byId("results").querySelector(".welcome") ? "" : "stale";
    for (const apply of byId("results").querySelectorAll(".apply")) apply.disabled = true;
    say("");
  }

  open(request) {
    byId("language").value = request.language;
    this.launch.language = this.words;
    this.launch.fields = request;
    this.editor.source = request.source;
    this.example = this.examples.find((example) => example.request.source === request.source);
    byId("example").value = this.example ? this.examples.indexOf(this.example) : "";
    this.show(welcomeCard(this.example));
  }

  openExample(example) {
    this.open(example.request);
    if (this.tab !== "check") this.check();
  }

  get exampleIsIntact() {
    return Boolean(this.example) && this.example.request.source === this.editor.source;
  }

  // An untouched example gives way to one in the new language; the visitor's own source stays.
  switchLanguage() {
    const example = this.examples.find(({request}) => request.language === this.words.name);
    if (example && this.exampleIsIntact) {
      this.openExample(example);
    } else {
      this.launch.language = this.words;
      this.edited();
    }
  }

  async openLink() {
    const fragment = window.location.hash;
    if (!fragment) return this.openExample(this.examples[0]);
    try {
      const request = await fromFragment(fragment);
      if (typeof request.source !== "string" || !this.languages.some(({name}) => name === request.language)) {
        throw new Error("no kernel");
      }
      this.open(request);
      this.selectTab(Object.keys(TABS).find((name) => name === request.tab) || "check");
    } catch {
      this.openExample(this.examples[0]);
      return this.show(problemCard("Bad link", "This link is damaged or cut short, so here is an example instead."));
    }
    return this.check();
  }

  async remember(request) {
    const source = this.editor.source;
    const fragment = await toFragment({...request, tab: this.tab});
    if (source === this.editor.source) window.history.replaceState(null, "", fragment);
  }

  async share() {
    try {
      await this.remember(this.request);
    } catch (error) {
      return say(error.message);
    }
    try {
      await navigator.clipboard.writeText(window.location.href);
      return say("Link copied. It carries the kernel and its launch.");
    } catch {
      return say("The link is in the address bar. It carries the kernel and its launch.");
    }
  }

  async ask(request, signal) {
    const options = {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(request)};
    try {
      return await (await fetch(`api/${this.tab}`, {...options, signal})).json();
    } catch {
      return {error: "The server did not answer. Is it still running?"};
    }
  }

  async check() {
    if (this.pending) this.pending.abort();
    let request;
    try {
      request = this.request;
    } catch (error) {
      return this.show(problemCard("Not checked", error.message));
    }
    const {signal} = (this.pending = new AbortController());
    const start = performance.now();
    say("Checking…");
    byId("results").classList.add("stale");
    const [report] = await Promise.all([this.ask(request, signal), this.remember(request)]);
    if (signal.aborted) return undefined;
    this.editor.clearMarks();
    const {card: kernelCard} = TABS[this.tab];
    const cards = report.kernels ? reportCards(this, report, kernelCard) : [problemCard("Not checked", report.error)];
    const lesson = this.exampleIsIntact && report.status === 6 && make("p.lesson", this.example.lesson);
    if (lesson) cards[0].querySelector("h2").after(lesson);
    this.show(...cards);
    const verdicts = new Set(cards.map((card) => card.querySelector(".badge").textContent));
    say(`${[...verdicts].join(", ")}, in ${Math.round(performance.now() - start)} ms`);
    if (byId("side").getBoundingClientRect().top > window.innerHeight / 2) byId("side").scrollIntoView();
    return document.activeElement === document.body ? byId("results").focus({preventScroll: true}) : undefined;
  }
}

function setUpTheme() {
  const system = window.matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const label = () => (byId("theme").textContent = isDark() ? "Light" : "Dark");
  byId("theme").addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    label();
  });
  system.addEventListener("change", label);
  label();
}

setUpTheme();
fetch("api/setup").then((answer) => answer.json()).then(
  (setup) => new Page(setup).openLink(),
  () => byId("results").append(problemCard("Offline", "The server did not answer. Is it still running?")));
