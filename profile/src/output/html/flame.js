// The flame graph, with zoom and search.

/**
 * @typedef {object} BoxLabel
 * @property {string} name With its package.
 * @property {string} file
 * @property {number | null} line
 * @property {SiteIndex} [site] The site that the frame is calling through.
 * @property {string} searchText The caption in lower case. Frames with equal ones and equal sites share a box.
 */

/**
 * @typedef {object} Box
 * @property {number} index The index in its tree, and the value of the parameter `zoom`.
 * @property {BoxLabel} label
 * @property {string} color An owner, 'dispatch' for dispatch and its mechanisms, or 'lookup' for the frames below those.
 * @property {number} totalNs
 * @property {Box | null} parent
 * @property {Map<string, Box>} children
 */

const BOX_HEIGHT = 20;
const MIN_BOX_SHARE = 0.002;

/** @type {(label: Omit<BoxLabel, 'searchText'>) => string} */
function formatFrame({ name, file, line, site }) {
  const location = line === null ? file : `${file}:${line}`;
  return name + (location && `(${location})`) + (site === undefined ? '' : ` → ${texts[sites.name[site]]}`);
}

/** @type {(name: string, file?: string, line?: number | null, site?: SiteIndex) => BoxLabel} */
const createBoxLabel = (name, file = '', line = null, site = undefined) =>
  ({ name, file, line, site, searchText: formatFrame({ name, file, line, site }).toLowerCase() });

const getFrameLabels = memoize(() => flameData.frames.map(([name, file, line, , siteId]) =>
  createBoxLabel(texts[name], texts[file], line, getSitesById().get(siteId))));

/**
 * Returns all boxes, parents first. Without `hasAllFrames`, the callees of JDK and runtime frames join their caller.
 * @param {boolean} hasAllFrames
 */
function buildFlameTree(hasAllFrames) {
  /** @type {Box[]} */
  const tree = [{ index: 0, label: createBoxLabel('all'), color: 'runtime', totalNs: flameData.totalNs, parent: null, children: new Map() }];
  /** @type {(parent: Box, label: BoxLabel, color: string, ns: number) => Box} */
  const addTime = (parent, label, color, ns) => {
    const key = `${label.site} ${label.searchText}`;
    let box = parent.children.get(key);
    if (!box) {
      box = { index: tree.length, label, color, totalNs: 0, parent, children: new Map() };
      parent.children.set(key, box);
      tree.push(box);
    }
    box.totalNs += ns;
    return box;
  };
  const dispatchLabel = createBoxLabel('[dispatch]');
  /** @type {Box[]} */
  const boxesByNode = [];
  for (const [parentNode, frame, totalNs, ownDispatchNs] of flameData.nodes) {
    const [label, [, , , owner, , isMechanism]] = [getFrameLabels()[frame], flameData.frames[frame]];
    let box = parentNode === null ? tree[0] : boxesByNode[parentNode];
    if (isMechanism) {
      box = addTime(addTime(box, dispatchLabel, 'dispatch', totalNs), label, 'dispatch', totalNs);
    } else if (isInDispatch(box)) {
      box = addTime(box, label, 'lookup', totalNs);
    } else {
      if (hasAllFrames || owner === 'application' || owner === 'library') box = addTime(box, label, owner, totalNs);
      if (ownDispatchNs) addTime(box, dispatchLabel, 'dispatch', ownDispatchNs);
    }
    boxesByNode.push(box);
  }
  const hiddenNs = flameData.totalNs - sumBoxes(listCallees(tree[0]));
  if (!hasAllFrames && !flameData.isPruned && hiddenNs > 0) addTime(tree[0], createBoxLabel('[JDK and runtime]'), 'runtime', hiddenNs);
  return tree;
}

/** @param {Box} box */
const isInDispatch = box => box.color === 'dispatch' || box.color === 'lookup';

const getProgramTree = memoize(() => buildFlameTree(false));
const getFullTree = memoize(() => buildFlameTree(true));
const getFlameTree = () => getParameter('all-frames') ? getFullTree() : getProgramTree();
const getZoomedBox = () => getFlameTree()[Number(getParameter('zoom'))] ?? getFlameTree()[0];

/** The runtime's frames below a mechanism appear when the reader zooms into dispatch. */
const showsLookupFrames = () => getParameter('all-frames') !== '' || isInDispatch(getZoomedBox());

/** @param {Box} box */
const listCallees = box => [...box.children.values()].toSorted((a, b) => b.totalNs - a.totalNs);

/** @type {(box: Box, words: string[]) => boolean} */
const isMatchingBox = (box, words) => box.parent !== null && words.length > 0 && words.every(word => box.label.searchText.includes(word));

/**
 * Returns the matches for `words` in `tree` that lie below no other match, so that their times add up. The largest is first.
 * @type {(tree: Box[], words: string[]) => Box[]}
 */
function findOutermostMatches(tree, words) {
  const isCovered = new Uint8Array(tree.length);
  return tree.filter(box => {
    const isBelowMatch = box.parent !== null && isCovered[box.parent.index] === 1;
    isCovered[box.index] = Number(isBelowMatch || isMatchingBox(box, words));
    return !isBelowMatch && isCovered[box.index];
  }).toSorted((a, b) => b.totalNs - a.totalNs);
}

/** @param {Box[]} boxes */
const sumBoxes = boxes => sumValues(boxes.map(box => box.totalNs));

/** @param {number} ns */
const formatFlameTime = ns => `${formatDuration(ns)}, ${formatPercent(ns, flameData.totalNs)}`;

/**
 * Shows the total of the matches for `words`, and offers the hidden frames if those add to it.
 * @param {string[]} words
 */
function renderMatchTotal(words) {
  if (words.length === 0) return setChildren(getElement('match-total'));
  const matches = findOutermostMatches(getFlameTree(), words);
  const [matchedNs, fullNs] = [sumBoxes(matches), sumBoxes(findOutermostMatches(getFullTree(), words))];
  const total = `${flameData.isPruned ? '≥' : ''}${formatFlameTime(matchedNs)} in ${formatPlural(matches.length, 'stack')}`;
  const link = createElement('a', { href: '#flame?all-frames=1&zoom=' }, `${formatFlameTime(fullNs)} with JDK and runtime frames`);
  setChildren(getElement('match-total'), matches.length ? total : 'No match', ...fullNs > matchedNs ? ['; ', link] : []);
}

/** @type {Map<Box | null | undefined, HTMLElement>} */
const boxButtons = new Map();

/** @param {Box} box */
function renderBoxCaption(box) {
  let caller = box;
  while (isInDispatch(caller) && caller.parent) caller = caller.parent;
  const { site } = caller.label;
  setChildren(getElement('box-caption'), `${formatFrame(box.label)}: ${formatFlameTime(box.totalNs)} `,
    site === undefined ? null : createSiteLink(site, 'Show its site'));
}

/** @type {(box: Box, event: KeyboardEvent) => void} */
function moveBoxFocus(box, event) {
  if (event.key === 'Escape') return zoomToBox(getFlameTree()[0]);
  const siblings = box.parent ? listCallees(box.parent) : [];
  const index = siblings.indexOf(box);
  /** @type {Record<string, Box | null | undefined>} */
  const targets = {
    ArrowUp: box.parent,
    ArrowDown: listCallees(box).find(callee => boxButtons.has(callee)),
    ArrowLeft: siblings[index - 1],
    ArrowRight: siblings[index + 1],
  };
  if (!(event.key in targets)) return;
  event.preventDefault();
  boxButtons.get(targets[event.key])?.focus();
}

/**
 * Returns the button of `box`, with `left` and `width` as fractions of 1. The line number is the last part to be cut off.
 * @type {(box: Box, depth: number, left: number, width: number) => HTMLElement}
 */
function createBoxButton(box, depth, left, width) {
  const { name, file, line, site } = box.label;
  const shortName = removePackage(name);
  const isFileImplied = shortName.startsWith(file.replace(/\.\w+$/, ''));
  const button = createElement('button', {
    type: 'button',
    className: box.color,
    style: `top: ${depth * BOX_HEIGHT}px; left: ${100 * left}%; width: ${100 * width}%`,
    tabIndex: -1,
    title: `${formatFrame(box.label)}: ${formatFlameTime(box.totalNs)}`,
    onclick: () => zoomToBox(box),
    onkeydown: event => moveBoxFocus(box, event),
    onfocus: () => renderBoxCaption(box),
  },
  createSpan('name', isFileImplied ? shortName : `${shortName} ${file}`),
  line === null ? null : createSpan('line', `:${line}`),
  site === undefined ? null : createSpan('call', ` → ${texts[sites.name[site]]}`));
  boxButtons.set(box, button);
  return button;
}

/**
 * Marks the matches for `words`. A match that has no button is marked on its nearest caller that has one.
 * @param {string[]} words
 */
function markMatches(words) {
  getElement('boxes').classList.toggle('searching', words.length > 0);
  const zoomedIndex = getZoomedBox().index;
  for (const match of getFlameTree().filter(box => isMatchingBox(box, words))) {
    let box = match;
    while (box.parent && !boxButtons.has(box)) box = box.parent;
    // The zoomed box's callers have lower indexes, and their other callees are out of view.
    if (box === match || box.index >= zoomedIndex) boxButtons.get(box)?.classList.add(box === match ? 'match' : 'has-match');
  }
}

/** Gives the zoomed box the whole width, under its callers. */
const renderFlame = renderOnChange(['frame', 'all-frames', 'zoom'], () => {
  if (flameData.totalNs === 0) return;
  updateControl('frame');
  updateControl('all-frames');
  const [zoomed, hasLookupFrames, words] = [getZoomedBox(), showsLookupFrames(), splitSearch(getParameter('frame'))];
  const callers = [];
  for (let box = zoomed.parent; box; box = box.parent) callers.unshift(box);
  boxButtons.clear();
  const buttons = document.createDocumentFragment();
  buttons.append(...callers.map((box, depth) => createBoxButton(box, depth, 0, 1)));
  const pending = [{ box: zoomed, depth: callers.length, left: 0 }];
  for (const { box, depth, left } of pending) {
    buttons.append(createBoxButton(box, depth, left, box.totalNs / zoomed.totalNs));
    let calleeLeft = left;
    for (const callee of listCallees(box)) {
      if (callee.totalNs < MIN_BOX_SHARE * zoomed.totalNs || (callee.color === 'lookup' && !hasLookupFrames)) break;
      pending.push({ box: callee, depth: depth + 1, left: calleeLeft });
      calleeLeft += callee.totalNs / zoomed.totalNs;
    }
  }
  setChildren(getElement('boxes'), buttons);
  getElement('boxes').style.height = `${(pending[pending.length - 1].depth + 1) * BOX_HEIGHT + 2}px`;
  boxButtons.get(zoomed)?.setAttribute('tabindex', '0');
  markMatches(words);
  renderMatchTotal(words);
  renderBoxCaption(zoomed);
});

/** @param {ParameterChanges} changes */
function updateFlame(changes) {
  replaceAddress('flame', changes);
  renderFlame();
}

/** @param {Box} box */
function zoomToBox(box) {
  updateFlame({ zoom: box.parent ? String(box.index) : '' });
  boxButtons.get(box)?.focus();
}

function initializeFlame() {
  if (flameData.totalNs === 0) return setChildren(getElement('flame-view'), createDiv('card', 'The profile holds no running time.'));
  getElement('all-frames').addEventListener('input', () => updateFlame({ ...readControl('all-frames'), zoom: '' }));
  getElement('frame').addEventListener('input', () => updateFlame({ ...readControl('frame'), zoom: '' }));
  getElement('frame').addEventListener('keydown', event => {
    if (event.key !== 'Enter') return;
    const matches = findOutermostMatches(getFlameTree(), splitSearch(getParameter('frame')));
    if (matches.length) updateFlame({ zoom: String(matches[(matches.indexOf(getZoomedBox()) + 1) % matches.length].index) });
    boxButtons.get(getZoomedBox())?.scrollIntoView({ block: 'nearest' });
  });
}
