import { beforeAll, expect, test } from '@jest/globals';
import driver from 'cassandra-driver';
import { lendNodes } from '../../tools/demo/lend-nodes.js';
import { inTerminal, playThrough, useBrowser } from '../lab/audience.js';
import { useCampus } from '../support/campus.js';
import { eventually } from '../support/waiting.js';

const campus = useCampus({ settings: { LAB: 'on' }, cassandraNodes: 3, ownStores: true });
const open = useBrowser(campus);
beforeAll(() => lendNodes(campus.service, campus.stores.cassandra));

test('in the browser, each stopped node silences one more level', async () => {
  const page = await open({ scene: 'quorum' });
  expect(await playThrough(page)).toEqual(['✓ ONE needs 1 replica, QUORUM 2 and ALL 3.']);
  const rows = await page.getByRole('table', { name: 'Answers' }).locator('tbody tr').allInnerTexts();
  expect(rows).toEqual(['N1, N2, N3\t✓\t✓\t✓', 'N1, N2\t✓\t✓\t✗', 'N1\t✓\t✗\t✗']);
});

test('in the terminal, a read at ONE is stale and a read at QUORUM is not', async () => {
  expect(await inTerminal(campus, 'quorum', { part: 'stale-read' })).toEqual({
    isAsTaught: true,
    text: expect.stringContaining('R = 1 read 30 (1 + 2 ≤ 3). R = 2 read 29'),
  });
});

test('closing the page resumes a stopped node', async () => {
  const page = await open({ scene: 'quorum' });
  for (const name of ['Run', 'Stop N2']) await page.getByRole('button', { name }).click();
  await page.getByRole('button', { name: 'Resume N2' }).waitFor();
  await page.close();

  const { host, port } = campus.stores.cassandra[1];
  const policies = { loadBalancing: new driver.policies.loadBalancing.RoundRobinPolicy() };
  await eventually(async () => {
    const client = new driver.Client({ contactPoints: [host], protocolOptions: { port }, policies });
    await expect(client.connect().finally(() => client.shutdown())).resolves.toBeUndefined();
  });
});
