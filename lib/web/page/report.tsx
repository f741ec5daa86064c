import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Status } from '../../loop/status.ts';
import { labelOf, nameOf, pullName } from '../../plan/actions.ts';
import { describeMachineWork } from '../../report/machine-wording.ts';
import type { Entry, Ready, Report } from '../../report/report.ts';
import { describeFailure, describeTrial } from '../../report/trial-wording.ts';
import * as say from '../../report/wording.ts';
import { Banner, Icon, Link, Sentence } from './components.tsx';
import { Markdown } from './markdown.tsx';
import { Screenshot } from './screenshot.tsx';
import { Snapshot } from './snapshot.tsx';
import { Links } from './ticket.tsx';

export function ReportTab({ status }: { status: Status }): VNode {
  return (
    <Snapshot<Report>
      title="Morning report"
      path="/report"
      spans={['12h', '24h', '3d', '7d']}
      firstSpan="24h"
      now={status.now}
      waitingFor="Checking whether the ready pull requests conflict with each other."
    >
      {(report) => (
        <>
          <p class="lead">{say.firstThing(report)}</p>
          <Warnings key={report.now} report={report} status={status} />
          <Sections report={report} />
        </>
      )}
    </Snapshot>
  );
}

/** Only the report's own. The loop's problems have their banners at the top of the page, which are kept current. */
function Warnings({ report, status }: { report: Report; status: Status }): VNode {
  const stages = status.items.map(({ key, stage }) => `${key} ${stage}`).join();
  const [stagesWhenMade] = useState(stages);
  const ofLoop = report.problems.map(({ text }) => text);
  return (
    <>
      {stages !== stagesWhenMade && <Banner text="The board has changed since this report was made." />}
      {report.warnings.map((text) => !ofLoop.includes(text) && <Banner key={text} text={text} />)}
    </>
  );
}

/** Something against one pull request. */
function Caution({ text }: { text: string }): VNode {
  return (
    <p class="caution">
      <Icon name="warning" />
      <Sentence text={text} />
    </p>
  );
}

function Sections({ report }: { report: Report }): VNode {
  const withReason = (entry: Entry): VNode => (
    <Card key={nameOf(entry)} entry={entry}>
      <p class="muted">
        <Sentence text={entry.reason} />
      </p>
    </Card>
  );
  return (
    <>
      <Section name="needsYou">
        {report.needsYou.map((entry) => (
          <Card key={nameOf(entry)} entry={entry}>
            <blockquote>
              <Markdown text={entry.question} />
            </blockquote>
          </Card>
        ))}
      </Section>
      <Section name="ready" note={say.describeNoConflicts(report)}>
        {report.ready.map((ready, index) => (
          <ReadyCard key={nameOf(ready)} ready={ready} report={report} rank={index + 1} />
        ))}
      </Section>
      <Section name="together">
        {describeTrial(report).map(({ sentence, output }) => (
          <article key={sentence} class="card">
            {output ? <Caution text={sentence} /> : <p>{sentence}</p>}
            {output && <pre>{output}</pre>}
          </article>
        ))}
      </Section>
      <Section name="heldBack">
        {report.heldBack.map((entry) => (
          <Card key={nameOf(entry)} entry={entry}>
            {entry.objections.map((text) => (
              <Caution key={text} text={text} />
            ))}
          </Card>
        ))}
      </Section>
      <Section name="drafts">{report.drafts.map(withReason)}</Section>
      <Section name="queued">{report.queued.map(withReason)}</Section>
      <Section name="merged">
        {report.merged.map((entry) => (
          <Card key={nameOf(entry)} entry={entry} />
        ))}
      </Section>
      <Section name={say.createdSection(report)}>
        {report.created.map(({ label, title, url, pr, repoName }) => (
          <p key={label} class="card">
            <Link to={url}>{label}</Link> <bdi>{title}</bdi> <span class="muted">from {pullName(pr, repoName)}</span>
          </p>
        ))}
      </Section>
      <Section name="proposedRules" note={say.describeAdoption(report)}>
        {report.proposedRules.map(({ rule, comments, repoName }) => (
          <article key={rule} class="card">
            <p>
              <bdi>{rule}</bdi>
            </p>
            <p class="links">
              {comments.map(({ id, author, pr, url }) => (
                <Link key={id} to={url}>
                  {author} on {pullName(pr, repoName)}
                </Link>
              ))}
            </p>
          </article>
        ))}
      </Section>
      <Section name="machines">
        {(report.machines ?? []).map(describeMachineWork).map(([work, ...kept]) => (
          <article key={work} class="card">
            <p>{work}</p>
            {kept.map((text) => (
              <Caution key={text} text={text} />
            ))}
          </article>
        ))}
      </Section>
      <Section name="cost">
        <p class="card">{say.describeCost(report)}</p>
      </Section>
    </>
  );
}

function Section(props: {
  name: keyof typeof say.HEADINGS;
  note?: string | null;
  children: VNode | VNode[];
}): VNode | null {
  const { name, note, children } = props;
  if (Array.isArray(children) && children.length === 0) return null;
  return (
    <section aria-label={say.HEADINGS[name]}>
      <h3>
        {say.HEADINGS[name]}
        {note && <small>{note}</small>}
      </h3>
      <div class="panel">{children}</div>
    </section>
  );
}

function Card({ entry, rank, children }: { entry: Entry; rank?: number; children?: ComponentChildren }): VNode {
  return (
    <article class="card" data-tone={entry.stage} aria-label={labelOf(entry)}>
      <header>
        {rank ? <span class="rank">{rank}</span> : <span class="pill">{entry.stage}</span>}
        <h4>
          <span class="label">{labelOf(entry)}</span> <bdi>{entry.title}</bdi>
        </h4>
        <Links item={entry} />
      </header>
      {children}
    </article>
  );
}

function ReadyCard({ ready, report, rank }: { ready: Ready; report: Report; rank: number }): VNode {
  const lists = Object.entries({
    'Look at': ready.caveats,
    Found: ready.findings,
    Left: ready.left,
    Decided: ready.decisions,
  });
  return (
    <Card entry={ready} rank={rank}>
      <p class="muted">
        {say.describeSize(ready)} · {say.describeProof(ready)}
      </p>
      {[
        ...say.describeHold(ready),
        ...say.describeStack(ready),
        ...say.describeConflicts(ready, report),
        ...describeFailure(ready, report),
      ].map((text) => (
        <Caution key={text} text={text} />
      ))}
      {lists.flatMap(([name, texts]) =>
        texts.map((text) => (
          <div key={name + text} class="fact">
            <b>{name}</b>
            <Markdown text={text} />
          </div>
        )),
      )}
      <div class="screenshots">
        {ready.pictures.map(({ caption, url, file }, index) =>
          file ? (
            <Screenshot key={index} file={file} caption={caption} />
          ) : (
            <Link key={index} to={url}>
              {caption}
            </Link>
          ),
        )}
      </div>
    </Card>
  );
}
