// Shortens text from its least telling part.  `room` is in characters.

const ELLIPSIS = "\u2026";

const cutEnd = (text, room) => (text.length > room ? text.slice(0, room - 1) + ELLIPSIS : text);

// Drops C++ template arguments, innermost first, until the text is short enough or has none.
function dropTemplates(text, room) {
  for (let longer; text.length > room && text !== longer; )
    [longer, text] = [text, text.replace(/(?<=\w ?)(?<!operator)<[^<>]*>/g, `\u2039${ELLIPSIS}\u203a`)];
  return text;
}

function dropParameters(name) {
  for (let at = name.lastIndexOf(")"), depth = 0; at > 0 && !/\).*::/.test(name.slice(at)); at--) {
    depth += { ")": 1, "(": -1 }[name[at]] ?? 0;
    if (!depth) return name.slice(0, at);
  }
  return name;
}

// Drops leading parts, such as scopes or directories.  The last part always stays.
function dropLeading(text, separator, room) {
  const parts = text.split(separator);
  let short = text;
  for (let first = 1; short.length > room && first < parts.length; first++) short = [ELLIPSIS, ...parts.slice(first)].join(separator);
  return short;
}

// A function's own name stays whole.
function shortName(name, room) {
  name = dropTemplates(name, room);
  return name.length > room ? dropLeading(dropParameters(name), "::", room) : name;
}

// The file's own name and the line stay whole.
const shortPlace = (place, room) => dropLeading(place, "/", room);

const shortText = (text, room) => cutEnd(dropTemplates(text, room), room);
