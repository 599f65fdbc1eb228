// A batch's filter, place and undo history, which last as long as the tab does.

const UNDO_STEPS = 200;

// It starts afresh when the batch is read anew, since its records then have other numbers.
export function memoryOf(batch) {
  const key = `batch ${batch.id} ${batch.created} ${batch.reading}`;
  const show = batch.records && batch.reviewed === batch.records ? "all" : "open";
  const fresh = { listing: { show, search: "", bars: {} }, page: {}, number: null, history: [], revisions: {} };
  return {
    ...(JSON.parse(sessionStorage[key] ?? "null") ?? fresh),
    keep() {
      this.history = this.history.slice(-UNDO_STEPS);
      try {
        sessionStorage[key] = JSON.stringify(this);
      } catch {
        sessionStorage[key] = JSON.stringify({ ...this, history: [] }); // the browser's quota is spent
      }
    },
    narrow(change) {
      Object.assign(this, { listing: { ...this.listing, ...change }, page: {}, number: null }).keep();
    },
  };
}
