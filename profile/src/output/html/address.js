// The view's state is in the URL's fragment: `#ANCHOR?PARAMETERS`, as in `#site-17?open=17,19&sort=calls`.
// The anchor is the id of the element that a reader of the link sees first.

/**
 * @typedef {'search' | 'sort' | 'reverse' | 'polymorphic' | 'internal' | 'optimizer' | 'open' | 'rows'
 *   | 'frame' | 'all-frames' | 'zoom'} ParameterName
 * @typedef {Partial<Record<ParameterName, string>>} ParameterChanges An empty value removes the parameter.
 */

/** @param {string} fragment With its `#`, or empty. */
function parseFragment(fragment) {
  const [anchor, ...query] = fragment.slice(1).split('?');
  return { anchor, parameters: new URLSearchParams(query.join('?')) };
}

const address = parseFragment('');

/** @param {ParameterName} name */
const getParameter = name => address.parameters.get(name) ?? '';

/** @param {ParameterChanges} changes */
function setParameters(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) address.parameters.set(name, value);
    else address.parameters.delete(name);
  }
}

function formatFragment() {
  const query = String(address.parameters).replaceAll('%2C', ',').replaceAll('%3A', ':');
  return `#${address.anchor}${query && '?'}${query}`;
}

/**
 * Changes the current history entry, so that typing or sorting adds no step to Back.
 * @type {(anchor: string, changes: ParameterChanges) => void}
 */
function replaceAddress(anchor, changes) {
  address.anchor = anchor;
  setParameters(changes);
  history.replaceState(history.state, '', formatFragment());
}

/**
 * Returns a function that calls `render` if one of the parameters `names` has changed since its last call.
 * @type {(names: ParameterName[], render: () => void) => () => void}
 */
function renderOnChange(names, render) {
  let renderedValues = '';
  return () => {
    const values = JSON.stringify(names.map(getParameter));
    if (values !== renderedValues) render();
    renderedValues = values;
  };
}

/**
 * Shows the parameter `name` in the control of that id.
 * @param {ParameterName} name
 */
function updateControl(name) {
  const control = getInput(name);
  if (control.type === 'checkbox') control.checked = getParameter(name) !== '';
  else if (control.value !== getParameter(name)) control.value = getParameter(name);
}

/**
 * Returns the value of the control `name` as a change of the parameter of that name.
 * @type {(name: ParameterName) => ParameterChanges}
 */
function readControl(name) {
  const control = getInput(name);
  return { [name]: control.type === 'checkbox' ? (control.checked ? '1' : '') : control.value };
}
