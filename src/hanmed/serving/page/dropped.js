// The files of a drop, each with its path within a dropped folder.

export const MOST_FILES = 1000;

async function* within(entry) {
  if (entry.isFile) return yield [entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const some = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject)); // a hundred at a time
  for (let children = await some(); children.length; children = await some()) for (const child of children) yield* within(child);
}

// It stops at one past the limit, so that a whole disk is refused quickly.
export async function droppedFiles(transfer) {
  const items = [...transfer.items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = [];
  for (const [entry, file] of items) {
    for await (const own of entry?.isDirectory ? within(entry) : [[file.name, file]]) if (found.push(own) > MOST_FILES) return found;
  }
  return found;
}
