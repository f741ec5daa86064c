// Preloaded into the gate to report its memory, so that the product needs no code for the benchmark.
const { renameSync, writeFileSync } = require('node:fs');

function report() {
  const file = process.env.BENCH_MEMORY_FILE;
  writeFileSync(`${file}.new`, JSON.stringify(process.memoryUsage()));
  renameSync(`${file}.new`, file);
}

async function collectGarbage() {
  const session = new (require('node:inspector/promises').Session)();
  session.connect();
  // Objects that a finalizer releases are freed only by a later collection.
  for (let round = 0; round < 3; round++) await session.post('HeapProfiler.collectGarbage');
  session.disconnect();
}

// The gate has no use for either signal.
process.on('SIGWINCH', report);
process.on('SIGURG', () => collectGarbage().then(report));
