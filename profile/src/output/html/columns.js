// The columns of the site table.

/**
 * @typedef {object} Column
 * @property {string} title In lower case, it is the value of the parameter `sort`.
 * @property {string} description
 * @property {(site: SiteIndex) => number | string} getSortKey Strings sort ascending first, and numbers descending.
 * @property {(site: SiteIndex, words: string[]) => Child[]} renderCell Marks the search's `words`.
 * @property {TextIndex[]} [searchedTexts] The text of each site's cell that a search matches.
 * @property {string} [className]
 * @property {boolean} [isHidden]
 */

/** @type {(title: string, description: string, values: number[], format: (value: number, site: SiteIndex) => string) => Column} */
const defineNumericColumn = (title, description, values, format) =>
  ({ title, description, className: 'numeric', getSortKey: site => values[site], renderCell: site => [format(values[site], site)] });

/** @type {(title: string, description: string, values: TextIndex[], wrap: (site: SiteIndex, ...content: Child[]) => Node) => Column} */
const defineTextColumn = (title, description, values, wrap) => ({
  title,
  description,
  searchedTexts: values,
  getSortKey: site => texts[values[site]],
  renderCell: (site, words) => [wrap(site, ...highlightWords(texts[values[site]], words))],
});

/**
 * Returns the bar of the receivers of `site`, and their names with those that match `words` first.
 * @type {Column['renderCell']}
 */
function renderReceivers(site, words) {
  const receivers = listReceivers(site);
  if (receivers.length === 0) return [];
  const names = receivers.map(({ type }) => removePackage(type));
  const matches = names.filter(name => words.some(word => name.toLowerCase().includes(word)));
  const text = [...new Set([...matches, ...names])].join(', ');
  return [createBar(receivers.map(({ share }) => share)), createElement('span', { title: text }, ...highlightWords(text, words))];
}

/** @type {Column[]} */
const ALL_COLUMNS = [
  defineTextColumn('Call', 'The method or operation that the site calls', sites.name, (site, ...content) =>
    createElement('button', { type: 'button', className: 'code', title: texts[sites.name[site]], ariaExpanded: 'false' }, ...content)),
  defineTextColumn('Location', 'Source file and line', sites.location, (site, ...content) =>
    createElement('span', { className: 'location', title: texts[sites.location[site]] }, createElement('bdi', {}, ...content))),
  defineNumericColumn('Self', 'Time in the call but in no other site', sites.selfNs, formatDuration),
  defineNumericColumn('Total', 'Time in the call, with recursion counted once', sites.totalNs, formatDuration),
  defineNumericColumn('Dispatch', 'The part of Self that the runtime took to find the target', sites.dispatchNs,
    (ns, site) => sites.isDispatchKnown[site] ? formatDuration(ns) : ''),
  defineNumericColumn('Calls', 'Exact, or with ~ an estimate, or with ≥ a lower bound', sites.calls,
    (calls, site) => texts[sites.callPrefix[site]] + formatCount(calls)),
  { ...defineNumericColumn('Relinks', 'Changes of the target', sites.relinks, formatCount), isHidden: !sites.relinks.some(Boolean) },
  defineNumericColumn('Link', 'Time in the bootstrap method', sites.linkNs, formatDuration),
  {
    ...defineTextColumn('State', 'Monomorphic, polymorphic or megamorphic, with the number of receiver types', sites.stateName,
      (site, ...content) => createSpan(`state-${sites.state[site]}`, ...content)),
    getSortKey: site => sites.state[site] * 2 ** 32 + sites.receiverCount[site],
  },
  {
    title: 'Receivers',
    description: 'Receiver types, with their shares of the calls',
    className: 'receivers',
    getSortKey: site => sites.receiverCount[site],
    renderCell: renderReceivers,
  },
  {
    ...defineTextColumn('Optimizer', 'What the optimizer did, and the time saved', sites.outcome, (site, ...content) =>
      createElement('span', { title: [...listGains(site), getReason(site)].join('; ') },
        createSpan(`outcome-${getOutcome(site)}`, ...content), ' ',
        getSavingNs(site) ? `~${formatDuration(getSavingNs(site))}` : listGains(site).join())),
    getSortKey: site => getSavingNs(site) + ['', 'unchanged', 'candidate', 'cache', 'stub'].indexOf(getOutcome(site)) / 8,
    isHidden: !sites.outcome.some(Boolean),
  },
  {
    ...defineTextColumn('Kind', 'The language or JDK feature that made the site', sites.kind, (_, ...content) => createSpan('', ...content)),
    isHidden: sites.kind.every(kind => kind === sites.kind[0]),
  },
];

const COLUMNS = ALL_COLUMNS.filter(column => !column.isHidden);
