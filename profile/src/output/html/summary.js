// The summary, the findings, and dispatch time by source line.

const VISIBLE_FINDINGS = 5;
const VISIBLE_DISPATCH_LINES = 8;
const MIN_MECHANISM_SHARE = 0.01;

/**
 * Returns the labels and shares of those `mechanisms` that are large enough to list.
 * @param {Mechanisms} mechanisms
 */
function listMechanisms(mechanisms) {
  const totalNs = sumValues(mechanisms.map(([, ns]) => ns));
  return mechanisms.map(([label, ns]) => ({ label: texts[label], share: ns / totalNs }))
    .filter(({ share }) => share >= MIN_MECHANISM_SHARE);
}

/** Returns dispatch time by mechanism, with links that highlight each in the flame graph. */
function createMechanismChart() {
  const mechanisms = listMechanisms(summary.mechanisms);
  if (mechanisms.length === 0) return null;
  return createDiv('mechanisms',
    createDiv('segments', ...mechanisms.map(({ label, share }, rank) =>
      createElement('span', { className: `series-${rank}`, style: `flex: ${100 * share}`, title: label }))),
    createDiv('controls', ...mechanisms.map(({ label, share }, rank) =>
      createElement('a', { className: `key series-${rank}`, href: `#flame?zoom=&frame=${encodeURIComponent(`[${label}]`)}` },
        `${label} ${formatPercent(share)}`))));
}

function renderSummary() {
  document.title = `indyscope: ${summary.title}`;
  const partialNote = 'This is a partial profile: the JVM was still running when it was written.';
  const notes = summary.isPartial ? [partialNote, ...summary.notes] : summary.notes;
  setChildren(getElement('summary'),
    createElement('p', { className: 'faint' }, summary.title),
    ...notes.map(note => createElement('p', { className: 'card note' }, ...renderInlineCode(note))),
    summary.dispatch && createElement('p', { className: 'lead' }, summary.dispatch),
    createMechanismChart(),
    // The chart and the dispatch section show more than the sentences on dispatch do.
    ...summary.accounting.filter(sentence => !sentence.startsWith('Dispatch by')).map(sentence => createElement('p', {}, sentence)),
    createElement('p', {}, summary.extent),
    summary.savings && createElement('p', { className: 'savings' }, ...renderInlineCode(summary.savings)));
}

/** @param {Finding} finding */
function createFindingCard(finding) {
  const site = getSitesById().get(finding.siteId);
  const text = removeDirectories(finding.location);
  const location = site === undefined ? createSpan('', text) : createSiteLink(site, text);
  location.title = finding.location;
  return createElement('article', { className: 'card finding' },
    createElement('h3', {}, createSpan('rule', finding.rule), location, createElement('small', {}, finding.weight)),
    createElement('p', {}, ...renderInlineCode(finding.message)),
    createExcerpt(finding.excerpt),
    finding.advice && createElement('p', { className: 'advice' },
      createElement('strong', {}, 'Advice: '), ...renderInlineCode(finding.advice)));
}

function renderFindings() {
  const cards = collapseAfter(summary.findings.map(createFindingCard), VISIBLE_FINDINGS);
  getElement('findings').append(...cards.length ? cards : [createDiv('card', 'No rule found a cause of slowness.')]);
}

/** @param {DispatchLine} line */
function createDispatchLine(line) {
  const lineSites = line.siteIds.flatMap(id => getSitesById().get(id) ?? []);
  const mechanisms = listMechanisms(line.mechanisms).slice(0, 2);
  return createDiv('entry dispatch-line',
    createSpan('', line.location),
    createSpan('amount', createSpan('numeric', formatDuration(line.dispatchNs)),
      createSpan('numeric faint', formatPercent(line.dispatchNs, summary.dispatchNs)),
      createBar([line.dispatchNs / summary.dispatchNs])),
    createSpan('code', ...lineSites.flatMap((site, index) => [index ? ', ' : '', createSiteLink(site, texts[sites.name[site]])])),
    createSpan('faint', mechanisms.map(({ label, share }) => `${label} ${formatPercent(share)}`).join(', ')));
}

function renderDispatchLines() {
  if (summary.dispatchLines.length === 0) return hideSection('dispatch');
  const lines = collapseAfter(summary.dispatchLines.map(createDispatchLine), VISIBLE_DISPATCH_LINES);
  getElement('dispatch').append(createDiv('card', ...lines));
}
