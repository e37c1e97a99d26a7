import { SCENES } from '../../src/lab/scenes/registry.js';
import { checkChoices, type Scene } from '../../src/lab/stage/scene.js';
import {
  type Choices,
  inLanguage,
  type Language,
  readEvents,
  type SceneEvent,
} from '../../src/lab/stage/script.js';
import { readTablesReady, withWorkbench } from '../workbench.js';
import { narrate, type Style } from './narrate.js';
import { lendNodes } from './lend-nodes.js';

export interface DemoOptions extends Style {
  set?: Choices;
  repeat: number;
}

type Play = (scene: Scene, choices: Choices) => Promise<SceneEvent[]>;

export function listScenes(language: Language): string {
  const entries = SCENES.flatMap(({ name, takeaway, controls }) => [
    `${name.padEnd(15)}${inLanguage(takeaway, language)}`,
    ...controls.map(
      (control) =>
        `${' '.repeat(17)}--set ${control.name}=${control.options?.map(({ value }) => value).join('|') ?? 'NAME'}`,
    ),
  ]);
  return ['npm run demo -- NAME', '', ...entries].join('\n');
}

/** Plays the scenes on throw-away stores, and says whether every outcome was the one taught. */
export async function demo(names: string[], options: DemoOptions): Promise<boolean> {
  // Mistakes are named now, not after the stores have started.
  const scenes = names.map(sceneNamed);
  for (const scene of scenes) checkChoices(scene, options.set);
  const cassandraNodes = Math.max(...scenes.map((scene) => scene.cassandraNodes)) as Scene['cassandraNodes'];

  return withWorkbench({ cassandraNodes }, async (workbench) => {
    const service = await workbench.serve({ LAB: 'on' });
    lendNodes(service, workbench.stores.cassandra);
    if (cassandraNodes > 0) await readTablesReady(service);

    const play: Play = async ({ name }, choices) => {
      const response = await fetch(`${service.url}/v1/lab/scenes/${name}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${workbench.registrarToken}`, 'content-type': 'application/json' },
        body: JSON.stringify(choices),
      });
      if (!response.ok) throw new Error(await response.text());
      const events: SceneEvent[] = [];
      for await (const event of readEvents(response)) events.push(event);
      return events;
    };
    let isAllAsTaught = true;
    for (const scene of scenes) isAllAsTaught = (await tour(scene, play, options)) && isAllAsTaught;
    return isAllAsTaught;
  });
}

function sceneNamed(name: string): Scene {
  const scene = SCENES.find((candidate) => candidate.name === name);
  if (scene) return scene;
  throw new Error(`There is no scene named ${name}. There are: ${SCENES.map((one) => one.name).join(', ')}.`);
}

async function tour(scene: Scene, play: Play, options: DemoOptions): Promise<boolean> {
  const { language, repeat, set = {} } = options;
  const variations = variationsOf(scene, set);
  console.log(`\n${inLanguage(scene.title, language)}  (${scene.source})`);
  let asTaught = 0;
  for (let round = 0; round < repeat; round++) {
    for (const choices of variations) {
      const events = await play(scene, choices);
      const isRight = isAsTaught(events);
      asTaught += Number(isRight);
      if (round === 0 || !isRight) console.log(narrate(scene, choices, events, options));
    }
  }
  const runs = repeat * variations.length;
  const tally = {
    en: `${asTaught} of ${runs} runs went as taught`,
    es: `${asTaught} de ${runs} ejecuciones salieron como se enseña`,
  };
  console.log(`\n${inLanguage(scene.takeaway, language)}\n${scene.name}: ${tally[language]}.`);
  return asTaught === runs;
}

/** Every combination of the toured controls that `fixed` leaves open. */
function variationsOf({ controls }: Scene, fixed: Choices): Choices[] {
  return controls
    .filter(({ name, isToured }) => isToured && !(name in fixed))
    .reduce(
      (sofar, { name, options }) =>
        sofar.flatMap((choices) => options!.map(({ value }) => ({ ...choices, [name]: value }))),
      [fixed],
    );
}

function isAsTaught(events: SceneEvent[]): boolean {
  const verdicts = events.filter((event) => event.kind === 'verdict');
  const hasFailed = events.some(({ kind }) => kind === 'failure');
  return !hasFailed && verdicts.length > 0 && verdicts.every((verdict) => verdict.isAsTaught);
}
