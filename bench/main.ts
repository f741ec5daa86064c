// `npm run bench`. docs/performance.md says how each figure is measured.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { Argument, Command } from 'commander';
import { handOver, webhook } from './delays.ts';
import { type Figure, markdownTable } from './figure.ts';
import { heap, night, status } from './idle.ts';
import { machines } from './machines.ts';
import { hundredRepositories, repositories } from './repositories.ts';
import { scaling } from './scaling.ts';
import { together } from './together.ts';
import { turns } from './turns.ts';
import { overhead, warm } from './warm.ts';

// `scaling` runs in this process, so it runs first, before the stand-ins fill the heap.
const PARTS = {
  scaling,
  night,
  repositories,
  '100-repositories': hundredRepositories,
  heap,
  status,
  'hand-over': handOver,
  webhook,
  turns,
  together,
  warm,
  overhead,
  machines,
};

const program = new Command('npm run bench --')
  .addArgument(new Argument('[parts...]', 'run only these').choices(Object.keys(PARTS)))
  .option('--json', 'report as JSON')
  .parse();

const machine = {
  node: process.version,
  platform: `${process.platform} ${process.arch}`,
  cpu: cpus()[0]?.model,
  cores: availableParallelism(),
  loadAtStart: loadavg()[0],
};
const figures: Figure[] = [];
for (const [name, measure] of Object.entries(PARTS)) {
  if (program.args.length > 0 && !program.args.includes(name)) continue;
  console.error(`Measuring: ${name}`);
  figures.push(...(await measure()));
}

const { node, platform, cpu, cores, loadAtStart } = machine;
const text = `Node ${node}, ${platform}, ${cores} cores of ${cpu}, load ${loadAtStart} at the start\n\n${markdownTable(figures)}`;
console.log(program.opts().json ? JSON.stringify({ machine, figures }, null, 2) : text);
process.exitCode = figures.every(({ isMet }) => isMet) ? 0 : 1;
