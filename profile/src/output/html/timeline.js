// The timeline: charts with one cursor, the sites that relinked, and the stacks that invalidated.

const { timeline } = summary;
const loadedClasses = timeline.loaded_classes;
const bucketCount = Math.max(timeline.relinks.length, timeline.invalidations.length, timeline.compile_ns.length);
const MAX_RELINKED_SITES = 20;
const VISIBLE_RELINKED_SITES = 5;
const VISIBLE_INVALIDATIONS = 8;

/** @type {(title: string, values: number[], caption: string) => HTMLElement} */
function createChart(title, values, caption) {
  const peak = Math.max(...values);
  const bars = Array.from({ length: bucketCount }, (_, bucket) => createSpan('',
    createElement('span', { style: `height: ${values[bucket] ? Math.max(3, 100 * values[bucket] / peak) : 0}%` })));
  return createDiv('', createElement('h3', {}, title, ' ', createElement('small', {}, peak > 0 ? caption : 'none')),
    peak > 0 ? createDiv('chart', ...bars) : null);
}

/** @param {number[]} counts */
const describeCounts = counts =>
  `${formatCount(sumValues(counts))} in all, at most ${formatCount(Math.max(...counts) * 1e9 / timeline.bucket_ns)} a second`;

/** The sites that relinked, the most relinks first. */
const getRelinkedSites = memoize(() => allSites.filter(site => sites.relinks[site]).toSorted((a, b) => sites.relinks[b] - sites.relinks[a]));

/**
 * Returns a link to the site of `series`, or its name if the profile no longer holds it.
 * @param {RelinkSeries} series
 */
function createSeriesLink({ name, location }) {
  const site = getRelinkedSites().find(index => texts[sites.name[index]] === name && texts[sites.location[index]] === location);
  return site === undefined ? createSpan('', `${name} at ${location}`) : createSiteLink(site);
}

/**
 * Moves the cursor of `slider` to `bucket`, and describes that bucket below the charts.
 * @type {(slider: HTMLElement, bucket: number) => void}
 */
function selectBucket(slider, bucket) {
  const [startNs, endNs] = [bucket, bucket + 1].map(index => index * timeline.bucket_ns);
  const relinks = timeline.relinks[bucket] ?? 0;
  const description = `${formatDuration(startNs)} to ${formatDuration(endNs)}: ${formatPlural(relinks, 'relink')}, `
    + `${formatPlural(timeline.invalidations[bucket] ?? 0, 'invalidation')}, ${formatDuration(timeline.compile_ns[bucket] ?? 0)} of compilation`
    + (loadedClasses ? `, ${formatPlural(loadedClasses[bucket] ?? 0, 'class load')}` : '');
  slider.ariaValueNow = String(bucket);
  slider.ariaValueText = description;
  for (const chart of slider.querySelectorAll('.chart')) {
    [...chart.children].forEach((bar, index) => bar.classList.toggle('selected', index === bucket));
  }
  const series = (timeline.relinks_by_site ?? []).filter(each => each.relinks[bucket])
    .toSorted((a, b) => b.relinks[bucket] - a.relinks[bucket]).slice(0, VISIBLE_RELINKED_SITES);
  const otherRelinks = relinks - sumValues(series.map(each => each.relinks[bucket]));
  setChildren(getElement('bucket'), createElement('strong', {}, description), createElement('p', {},
    ...series.flatMap((each, index) => [index ? ', ' : 'Relinked: ', createSeriesLink(each), ` ×${formatExact(each.relinks[bucket])}`]),
    series.length && otherRelinks > 0 ? `, other sites ×${formatExact(otherRelinks)}` : null));
}

/** Returns the charts as one slider, which the arrow keys and the pointer move. */
function createSlider() {
  const ticks = [0, 0.25, 0.5, 0.75, 1].map(part => createSpan('', formatDuration(part * bucketCount * timeline.bucket_ns)));
  const slider = createElement('div', {
    id: 'charts', role: 'slider', tabIndex: 0, ariaLabel: 'Time', ariaValueMin: '0', ariaValueMax: String(bucketCount - 1),
  },
  createChart('Relinks', timeline.relinks, describeCounts(timeline.relinks)),
  createChart('Switch point invalidations', timeline.invalidations, describeCounts(timeline.invalidations)),
  // The JVM adds a compilation's whole time when it ends, so the peak rate has no meaning.
  createChart('JIT compilation', timeline.compile_ns, `${formatDuration(sumValues(timeline.compile_ns))} in all`),
  loadedClasses ? createChart('Loaded classes', loadedClasses,
    `${formatCount(sumValues(loadedClasses))} in all, ${formatCount(sumValues(timeline.unloaded_classes ?? []))} unloaded`) : null,
  createDiv('axis', ...ticks));
  /** @param {number} bucket */
  const moveCursor = bucket => selectBucket(slider, Math.max(0, Math.min(bucketCount - 1, bucket)));
  slider.addEventListener('keydown', event => {
    const bucket = Number(slider.ariaValueNow);
    const target = { ArrowLeft: bucket - 1, ArrowRight: bucket + 1, Home: 0, End: bucketCount - 1 }[event.key];
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveCursor(target);
  });
  /** @param {PointerEvent} event */
  const followPointer = event => {
    const { left, width } = slider.getBoundingClientRect();
    moveCursor(Math.floor((event.clientX - left) / width * bucketCount));
  };
  slider.addEventListener('pointerdown', followPointer);
  // A click pins the cursor, so that the pointer can travel to the bucket's links.
  slider.addEventListener('pointermove', event => {
    if (event.buttons || document.activeElement !== slider) followPointer(event);
  });
  return slider;
}

/** @param {SiteIndex} site */
const createRelinkedSite = site => createDiv('relinked-site', `${formatExact(sites.relinks[site])} × `, createSiteLink(site));

/** @param {Invalidation} group */
function createInvalidationStack(group) {
  const library = group.library ? `, in ${group.library}` : '';
  const caller = group.caller ? `, called from ${group.caller}` : '';
  return createElement('details', {},
    createElement('summary', {}, `${formatExact(group.count)} × `, createElement('code', {}, group.sourceFrame), ' ',
      createElement('small', {}, `from ${formatDuration(group.firstNs)} to ${formatDuration(group.lastNs)}${library}${caller}`)),
    createElement('pre', {}, ...group.stack.map(frame => createSpan('', frame))));
}

function renderTimeline() {
  const section = getElement('timeline');
  if (bucketCount === 0 || timeline.bucket_ns === 0) {
    section.append(createDiv('card', 'The profile holds no timeline.'));
  } else {
    const slider = createSlider();
    section.append(createDiv('card', slider, createElement('div', { id: 'bucket' })));
    const peakSeries = [timeline.relinks, timeline.invalidations].find(counts => counts.some(Boolean)) ?? [0];
    selectBucket(slider, peakSeries.indexOf(Math.max(...peakSeries)));
  }
  /** @type {(title: string, entries: HTMLElement[], visibleCount: number) => void} */
  const appendList = (title, entries, visibleCount) => {
    if (entries.length) section.append(createDiv('card', createElement('h3', {}, title), ...collapseAfter(entries, visibleCount)));
  };
  appendList('Relinks by site', getRelinkedSites().slice(0, MAX_RELINKED_SITES).map(createRelinkedSite), VISIBLE_RELINKED_SITES);
  appendList('Invalidations by the stack that caused them', summary.invalidations.map(createInvalidationStack), VISIBLE_INVALIDATIONS);
}
