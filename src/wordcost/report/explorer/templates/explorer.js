// Whatever comes from a corpus is set as textContent, and so is never read as markup.
(() => {
  "use strict";
  const root = document.getElementById("explorer");
  const find = selector => root.querySelector(selector);
  const { locale, phrases, corpora } = JSON.parse(find("script[type='application/json']").textContent);
  const menus = Object.fromEntries([...root.querySelectorAll("select")].map(menu => [menu.name, menu]));
  const box = find(".ex-words"), panel = find(".ex-values");
  const MISSING = "NA", NOT_APPLYING = "-";
  const exact = formatter({ maximumSignificantDigits: 15 }), short = formatter({ maximumFractionDigits: 2 });
  const percent = formatter({ style: "percent", maximumFractionDigits: 1 });
  // `current` counts the words of the whole excerpt, as does a text's `start`.
  let corpus, text, current;

  const unpack = packed => packed ? packed.split(" ").map(one => [MISSING, NOT_APPLYING].includes(one) ? one : +one) : [];
  const isNumber = value => typeof value === "number";
  const range = (first, last) => Array.from({ length: last - first + 1 }, (_, step) => first + step);
  const withUnit = (value, unit) => `${exact(value)}\u00a0${unit}`.trim();
  const cellOf = word => box.children[word - text.start];

  function formatter(options) {
    const format = new Intl.NumberFormat(locale, options);
    return value => format.format(value).replace("-", "−");
  }

  function element(tag, content = "", className = "") {
    return Object.assign(document.createElement(tag), { textContent: content, className });
  }

  function prepare(given) {
    let start = 0;
    const texts = given.texts.map(one => {
      const words = one.words.split("\t");
      start += words.length;
      return { label: one.label, words, start: start - words.length };
    });
    const measures = given.measures.map(measure => {
      const [first, last, mean, n] = ["first", "last", "mean", "n"].map(key => unpack(measure[key]));
      const regions = Array.from({ length: start }, () => []);
      first.forEach((from, i) => {
        const region = { first: from, last: last[i] ?? from, mean: mean[i], n: n[i], label: measure.labels[i] };
        if (isNumber(region.mean)) range(from, region.last).forEach(word => regions[word].push(region));
      });
      return { ...measure, regions, values: regions.map(own => own.length === 1 ? own[0].mean : MISSING) };
    });
    const predictors = given.predictors.map(one => ({ ...one, values: unpack(one.values) }));
    return { ...given, texts, measures, predictors, shadings: [...predictors, ...measures] };
  }

  function fill(menu, items) {
    menu.replaceChildren(...items.map(item => new Option(item.label)));
    menu.parentElement.hidden = items.length < 2;
  }

  function showCorpus() {
    corpus = prepare(corpora[menus.corpus.selectedIndex]);
    fill(menus.text, corpus.texts);
    fill(menus.predictor, corpus.shadings);
    fill(menus.measure, corpus.measures);
    find(".ex-simulated").hidden = !corpus.simulated;
    find(".ex-left-out").textContent = corpus.left_out;
    showText();
  }

  function showText() {
    text = corpus.texts[menus.text.selectedIndex];
    current = text.start;
    find(".ex-pronouns").hidden = !pronounsOfText().length;
    drawWords();
    box.scrollTop = 0;
  }

  function pronounsOfText() {
    const words = corpus.pronouns.map(one => one.word).sort((one, other) => one - other);
    return words.filter(word => word >= text.start && word < text.start + text.words.length);
  }

  // One scale serves all of a corpus's texts. It stops at the 98th percentile, or one extreme word would pale the rest.
  function scaleOf(values) {
    const sorted = values.filter(isNumber).sort((one, other) => one - other);
    const low = sorted[0], top = sorted.at(-1), usual = sorted[Math.ceil(0.98 * (sorted.length - 1))];
    const high = usual > low ? usual : top;
    return { low, high, isCut: high < top };
  }

  function drawWords() {
    const shading = corpus.shadings[menus.predictor.selectedIndex], measure = corpus.measures[menus.measure.selectedIndex];
    const { low, high, isCut } = scaleOf(shading?.values ?? []), pronouns = new Set(pronounsOfText());
    find(".ex-legend").hidden = low === undefined;
    if (low !== undefined) {
      find(".ex-low").textContent = exact(low);
      find(".ex-high").textContent = (isCut ? "≥\u00a0" : "") + withUnit(high, shading.unit);
      find(".ex-shaded").textContent = shading.label;
    }
    find(".ex-under").textContent = measure?.note ?? "";
    const cells = document.createDocumentFragment();
    text.words.forEach((spelling, place) => {
      const word = text.start + place, value = shading?.values[word], cell = element("div", "", "ex-word");
      const means = (measure?.regions[word] ?? []).filter(region => region.first === word).map(region => region.mean);
      const brief = means.map(mean => short(Math.abs(mean) >= 100 ? Math.round(mean) : mean));
      cell.append(element("bdi", spelling), element("small", brief.join(" · ")));
      if (isNumber(value)) cell.style.setProperty("--shade", Math.min((value - low) / (high - low || 1), 1).toFixed(2));
      cell.classList.toggle("ex-blank", Boolean(shading) && !isNumber(value));
      cell.classList.toggle("ex-pronoun", pronouns.has(word));
      cell.setAttribute("role", "option");
      cell.dataset.word = word;
      cell.tabIndex = -1;
      cells.append(cell);
    });
    box.replaceChildren(cells);
    choose(current);
  }

  function row(name, value, aside = "") {
    const line = element("div"), term = element("dt", name);
    if (aside) term.append(element("small", aside));
    line.append(term, element("dd", value));
    return line;
  }

  function list(rows) {
    const terms = element("dl");
    terms.append(...rows);
    return terms;
  }

  function meanRows(measure, word) {
    const rows = measure.regions[word].map(region => {
      const words = region.last > region.first && text.words.slice(region.first - text.start, region.last - text.start + 1);
      const count = region.n && (region.n === 1 ? phrases.one_reading : phrases.readings.replace("#", exact(region.n)));
      const aside = [words && phrases.quoted.replace("#", () => words.join(" ")), region.label, count];
      return row(measure.label, withUnit(region.mean, measure.unit), aside.filter(Boolean).join(", "));
    });
    return rows.length ? rows : [row(measure.label, phrases.not_analysed)];
  }

  function predictorRows(word) {
    const chosen = corpus.predictors[menus.predictor.selectedIndex];
    const others = corpus.predictors.filter(one => one !== chosen && one.values[word] !== NOT_APPLYING);
    return [...(chosen ? [chosen] : []), ...others].map(one => {
      const value = one.values[word], absent = value === MISSING ? phrases.missing : phrases.not_applying;
      const line = row(one.label, isNumber(value) ? withUnit(value, one.unit) : absent);
      line.classList.toggle("ex-chosen", one === chosen);
      return line;
    });
  }

  function candidateParts(pronoun) {
    const shares = [...pronoun.candidates, [phrases.others, pronoun.others], [phrases.no_antecedent, pronoun.none]];
    const rows = shares.filter(([, share]) => share >= 0.0005).map(([name, share]) => {
      const line = row(name, percent(share));
      line.style.setProperty("--share", `${100 * share}%`);
      return line;
    });
    const candidates = list(rows);
    candidates.className = "ex-candidates";
    return [element("h4", corpus.resolvers[pronoun.predictor].replace("#", () => pronoun.form)), candidates];
  }

  function mark(className, extents) {
    box.querySelectorAll(`.${className}`).forEach(cell => cell.classList.remove(className));
    extents.flatMap(([first, last]) => range(first, last)).forEach(word => cellOf(word)?.classList.add(className));
  }

  // Only the chosen word is a stop for the Tab key, so that one press leaves the text.
  function choose(word) {
    for (const [cell, isChosen] of [[cellOf(current), false], [cellOf(word), true]]) {
      cell.tabIndex = isChosen ? 0 : -1;
      cell.setAttribute("aria-selected", isChosen);
    }
    current = word;
    const pronouns = corpus.pronouns.filter(one => one.word === word);
    const regions = corpus.measures[menus.measure.selectedIndex]?.regions[word] ?? [];
    mark("ex-candidate", pronouns.flatMap(one => one.candidates.map(candidate => candidate.slice(2))));
    mark("ex-region", regions.map(region => [region.first, region.last]));
    panel.replaceChildren(
      element("h3", text.words[word - text.start]),
      ...pronouns.flatMap(candidateParts),
      list([...corpus.measures.flatMap(measure => meanRows(measure, word)), ...predictorRows(word)]),
    );
  }

  function onNextLine(step) {
    const here = cellOf(current), middle = cell => cell.offsetLeft + cell.offsetWidth / 2;
    let word = current;
    while (cellOf(word)?.offsetTop === here.offsetTop) word += step;
    const line = [];
    for (const top = cellOf(word)?.offsetTop; cellOf(word) && cellOf(word).offsetTop === top; word += step) line.push(word);
    const distance = other => Math.abs(middle(cellOf(other)) - middle(here));
    return line.sort((one, other) => distance(one) - distance(other))[0];
  }

  function nextPronoun() {
    const words = pronounsOfText();
    return words.find(word => word > current) ?? words[0];
  }

  const forwards = () => getComputedStyle(box).direction === "rtl" ? -1 : 1;
  const KEYS = {
    ArrowRight: () => current + forwards(),
    ArrowLeft: () => current - forwards(),
    ArrowDown: () => onNextLine(1),
    ArrowUp: () => onNextLine(-1),
    Home: () => text.start,
    End: () => text.start + text.words.length - 1,
    p: nextPronoun,
    P: nextPronoun,
  };

  box.addEventListener("keydown", event => {
    if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    cellOf(KEYS[event.key]())?.focus();
  });
  function follow(event) {
    const cell = event.target.closest(".ex-word");
    if (cell && +cell.dataset.word !== current) choose(+cell.dataset.word);
  }

  // A click holds its word until the pointer has left the text, so that the pointer can reach the word's values.
  let isHeld = false;
  box.addEventListener("focusin", follow);
  box.addEventListener("click", event => { isHeld = true; follow(event); });
  box.addEventListener("mouseleave", () => { isHeld = false; });
  // Not mouseover, which also fires when the keys scroll the text under a resting pointer.
  box.addEventListener("mousemove", event => isHeld || follow(event));
  find(".ex-next").addEventListener("click", () => cellOf(nextPronoun()).focus());
  menus.corpus.addEventListener("change", showCorpus);
  menus.text.addEventListener("change", showText);
  menus.predictor.addEventListener("change", drawWords);
  menus.measure.addEventListener("change", drawWords);
  fill(menus.corpus, corpora);
  find(".ex-tool").hidden = false;
  showCorpus();
})();
