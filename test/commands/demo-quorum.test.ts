import { beforeAll, expect, test } from '@jest/globals';
import { lendNodes } from '../../tools/demo/lend-nodes.js';
import { inTerminal, playThrough, useBrowser } from '../lab/audience.js';
import { useCampus } from '../support/campus.js';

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
