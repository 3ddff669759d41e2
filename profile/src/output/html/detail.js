// The details under an open row of the site table.

/**
 * Returns a share with its bar, beside `lines`, of which the first stands out.
 * @type {(share: number, ...lines: string[]) => HTMLElement}
 */
const createShareRow = (share, ...lines) => createDiv('share',
  createSpan('numeric', formatPercent(share)),
  createBar([share]),
  createDiv('code', ...lines.map((line, depth) => createDiv(depth ? 'faint' : '', line))));

/** @param {string[][]} fields Pairs of a label and its text. */
const createFieldList = fields => fields.length === 0 ? [] : [
  createElement('dl', {}, ...fields.flatMap(([label, text]) => [createElement('dt', {}, label), createElement('dd', {}, text)])),
];

/** @type {(title: string, content: HTMLElement[]) => HTMLElement | null} */
const createPanel = (title, content) => content.length ? createDiv('', createElement('h4', {}, title), ...content) : null;

/** @type {Record<string, string>} */
const ACCURACY_DESCRIPTIONS = { '~': ' (estimate)', '≥': ' (lower bound)' };

/** @type {(site: SiteIndex, metrics: SiteDetails[1]) => string[][]} */
function listMetrics(site, [waitingNs, throwCount, maxDepth]) {
  const [calls, prefix, wallNs] = [sites.calls[site], texts[sites.callPrefix[site]], sites.totalNs[site] + waitingNs];
  /** @param {number} ns */
  const formatPart = ns => `${formatDuration(ns)} (${formatPercent(ns, wallNs)})`;
  const perCall = calls && prefix !== '≥' ? `, ${prefix}${formatDuration(wallNs / calls)} a call` : '';
  const split = [
    ['Dispatch', formatPart(sites.dispatchNs[site])],
    ['Running', formatPart(Math.max(0, sites.totalNs[site] - sites.dispatchNs[site]))],
  ];
  return [
    ['Calls', prefix + formatExact(calls) + (ACCURACY_DESCRIPTIONS[prefix] ?? '')],
    ['Wall time', formatDuration(wallNs) + perCall],
    ...sites.isDispatchKnown[site] ? split : [],
    ...sites.isDispatchKnown[site] || waitingNs ? [['Waiting', formatPart(waitingNs)]] : [],
    ['Deepest recursion', formatExact(maxDepth)],
    ['Exceptions', formatExact(throwCount)],
    ['Linking', formatDuration(sites.linkNs[site])],
    ['Relinks', formatExact(sites.relinks[site])],
  ];
}

/** @param {SiteIndex} site */
function createSiteDetails(site) {
  const [names, metrics, typeSets, facts, mechanisms, callers, excerpt] = readDetails(site);
  const [className, method, file] = getTexts(names);
  const location = file.slice(0, file.lastIndexOf('/') + 1) + texts[sites.location[site]];
  return createDiv('details',
    createElement('p', { className: 'faint' }, `Site ${sites.id[site]}: ${texts[sites.kind[site]]}, in ${className}.${method} at ${location}`),
    createExcerpt(excerpt),
    createDiv('panels',
      createPanel('Receivers', listReceivers(site).map(({ type, share }) => createShareRow(share, type))),
      createPanel('Dispatch by mechanism', listMechanisms(mechanisms).map(({ label, share }) => createShareRow(share, label))),
      createPanel('Metrics', createFieldList(listMetrics(site, metrics))),
      createPanel('Types', createFieldList(typeSets.map(getTexts))),
      createPanel('Details', createFieldList(facts.map(getTexts)))),
    createPanel('Callers', callers.map(([share, frames]) => createShareRow(share, ...getTexts(frames)))));
}
