// Brings the page up to date in place. No node is moved, and none is replaced
// that can stay, so focus, selection and scrolling are left as they are.

// The controls whose value is the user's and not yet the server's.
export const unsaved = new WeakSet();

// Attributes that the script sets, and the server knows nothing of.
const own = new Set(["aria-invalid", "aria-busy", "open"]);

export function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.hasAttribute("data-keep")) return;
  const { value, checked } = unsaved.has(node) ? node : fresh;
  morphAttributes(node, fresh);
  morphChildren(node, fresh);
  if (node.type === "checkbox") node.checked = checked;
  else if (node.matches("input, select") && node.value !== value) node.value = value;
}

function morphAttributes(node, fresh) {
  for (const name of node.getAttributeNames()) {
    if (!own.has(name) && !fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
}

function morphChildren(parent, fresh) {
  let next = parent.firstChild;
  const dropUntil = (kept) => {
    while (next !== kept) {
      const dropped = next;
      next = next.nextSibling;
      dropped.remove();
    }
  };
  for (const wanted of [...fresh.childNodes]) {
    const match = counterpart(wanted, next);
    if (match) {
      dropUntil(match);
      next = match.nextSibling;
      morph(match, wanted);
    } else {
      parent.insertBefore(wanted, next);
    }
  }
  dropUntil(null);
}

// A node with an id is looked for among all that follow; any other must be the next.
function counterpart(wanted, from) {
  for (let node = from; node; node = node.nextSibling) {
    if (node.nodeName === wanted.nodeName && node.id === wanted.id) return node;
    if (!wanted.id) break;
  }
  return null;
}
