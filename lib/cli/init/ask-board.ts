import type { RateLimits } from '../../plan/rate-limits.ts';
import { findTeams, resolveBoard, showPerson, showTeam } from '../../trackers/linear/board.ts';
import { connectLinear } from '../../trackers/linear/client.ts';
import { type Column, type Directory, readDirectory, type Team } from '../../trackers/linear/directory.ts';
import { askAgent, wantsAgent } from './ask-linear-agent.ts';
import { type Choice, type Interview, unanswered } from './interview.ts';

const PROPOSED_STACK_DEPTH = '4';

const byName = <T extends { name: string }>(named: T[]): T[] => named.toSorted((a, b) => a.name.localeCompare(b.name));

/** Asks for the Linear key or agent, and then offers that workspace's teams, people and columns. */
export async function askBoard(interview: Interview, allowances: RateLimits): Promise<void> {
  const ask = wantsAgent(interview) ? askAgent : askKey;
  const directory = await interview.untilValid(() => ask(interview, allowances));
  const team = await askTeam(interview, directory.teams);
  await interview.untilValid(async () => {
    await askPeople(interview, directory);
    await askColumns(
      interview,
      directory.columns.filter((column) => column.team.id === team.id),
    );
    await askStackDepth(interview);
    resolveBoard(interview.settings(), directory);
  });
}

async function askStackDepth(interview: Interview): Promise<void> {
  const question =
    'A blocked ticket can build on unmerged pull requests. How many may be stacked below it? (0 waits for the merge)';
  await interview.text('LO_STACK_DEPTH', question, PROPOSED_STACK_DEPTH);
}

async function askKey(interview: Interview, allowances: RateLimits): Promise<Directory> {
  const found = interview.known('LINEAR_API_TOKEN') ?? (process.env.LINEAR_API_KEY || process.env.LINEAR_API_TOKEN);
  const question = 'Your Linear API key (Linear makes one under Settings, Security & access).';
  const key = await interview.secret('LINEAR_API_KEY', question, found);
  if (!key) throw unanswered('LINEAR_API_KEY', 'With --no-linear, it runs on GitHub alone');
  return readDirectory(connectLinear(key, interview.settings().LO_LINEAR_API_URL, allowances));
}

async function askTeam(interview: Interview, teams: Team[]): Promise<Team> {
  const choices = byName(teams).map((team) => ({ value: team.key, label: showTeam(team), aliases: [team.name] }));
  const suggestion = interview.known('LO_PREFIX') ?? (teams.length === 1 ? teams[0]?.key : undefined);
  // Several teams are for those who have asked for them, by --team or in the .env.
  const ask = interview.known('LO_TEAM')?.includes(',') ? 'multiselect' : 'select';
  const name = await interview[ask]('LO_TEAM', "Which team's board?", choices, suggestion);
  if (!name) throw unanswered('LO_TEAM', `The choices are: ${teams.map(showTeam).join(', ')}`);
  return findTeams(name, teams)[0] as Team;
}

async function askPeople(interview: Interview, { me, people }: Directory): Promise<void> {
  // By email, since two people can share a name, and a name can hold a comma.
  const choices = [...(me.app ? [] : [me]), ...byName(people).filter(({ id }) => id !== me.id)].map((person) => ({
    value: person === me ? 'me' : person.email,
    label: showPerson(person),
    aliases: [person.name, person.displayName, person.email],
  }));
  await interview.multiselect('LO_TIER1', 'Whose tickets does it take first?', choices, me.app ? '' : 'me');
  const others = choices.filter(({ value }) => !interview.settings().LO_TIER1.includes(value));
  if (others.length > 0)
    await interview.multiselect('LO_TIER2', 'Whose tickets does it take after those, if any?', others);
}

async function askColumns(interview: Interview, columns: Column[]): Promise<void> {
  const choices: Choice[] = columns.map(({ name }) => ({ value: name, label: name }));
  const named = (pattern: RegExp): string | undefined => columns.find(({ name }) => pattern.test(name))?.name;
  const first = (wanted: string): string | undefined => columns.find(({ type }) => type === wanted)?.name;
  const [ready, working] = [named(/^todo$/i) ?? first('unstarted'), named(/^in progress$/i) ?? first('started')];
  await interview.select('LO_READY_STATUS', 'Which column does it take tickets from?', choices, ready);
  await interview.select('LO_WORKING_STATUS', 'Where does a ticket go when it is taken?', choices, working);
  // An empty setting means "In Review" if that column exists, so staying is offered only if it does not.
  const usual = named(/^in review$/i);
  const stay = usual ? [] : [{ value: '', label: 'It stays where it is' }];
  const question = 'Where does a ticket go when its pull request is ready?';
  await interview.select('LO_REVIEW_STATUS', question, [...stay, ...choices], usual ?? named(/review/i));
}
